"""Languages as recognisers and subtitle files name them."""

import re
from typing import Any

# The ISO 639-1 code comes first, then the other codes and the English names that files use for it.
_LANGUAGES = """
    af/afr/afrikaans am/amh/amharic ar/ara/arabic as/asm/assamese az/aze/azerbaijani ba/bak/bashkir
    be/bel/belarusian bg/bul/bulgarian bn/ben/bengali bo/bod/tibetan br/bre/breton bs/bos/bosnian
    ca/cat/catalan cs/ces/cze/czech cy/cym/wel/welsh da/dan/danish de/deu/ger/german el/ell/gre/greek
    en/eng/english eo/epo/esperanto es/spa/spanish et/est/estonian eu/eus/baq/basque fa/fas/per/persian
    fi/fin/finnish fo/fao/faroese fr/fra/fre/french ga/gle/irish gl/glg/galician gu/guj/gujarati
    ha/hau/hausa he/iw/heb/hebrew hi/hin/hindi hr/hrv/croatian ht/hat/haitian hu/hun/hungarian
    hy/hye/arm/armenian id/ind/indonesian ig/ibo/igbo is/isl/ice/icelandic it/ita/italian ja/jpn/japanese
    jv/jw/jav/javanese ka/kat/geo/georgian kk/kaz/kazakh km/khm/khmer kn/kan/kannada ko/kor/korean
    ku/kur/kurdish ky/kir/kyrgyz la/lat/latin lb/ltz/luxembourgish ln/lin/lingala lo/lao lt/lit/lithuanian
    lv/lav/latvian mg/mlg/malagasy mi/mri/maori mk/mkd/macedonian ml/mal/malayalam mn/mon/mongolian
    mr/mar/marathi ms/msa/may/malay mt/mlt/maltese my/mya/bur/burmese/myanmar ne/nep/nepali nl/nld/dut/dutch
    nn/nno/nynorsk no/nb/nob/nor/norwegian oc/oci/occitan pa/pan/punjabi pl/pol/polish ps/pus/pashto
    pt/por/portuguese ro/ron/rum/romanian ru/rus/russian sa/san/sanskrit sd/snd/sindhi si/sin/sinhala
    sk/slk/slo/slovak sl/slv/slovenian sn/sna/shona so/som/somali sq/sqi/alb/albanian sr/srp/serbian
    su/sun/sundanese sv/swe/swedish sw/swa/swahili ta/tam/tamil te/tel/telugu tg/tgk/tajik th/tha/thai
    tk/tuk/turkmen tl/tgl/fil/tagalog tr/tur/turkish tt/tat/tatar uk/ukr/ukrainian ur/urd/urdu uz/uzb/uzbek
    vi/vie/vietnamese xh/xho/xhosa yi/yid/yiddish yo/yor/yoruba
    zh/zho/chi/cmn/yue/chinese/mandarin/cantonese zu/zul/zulu
"""
_CODES = {name: names[:2] for names in _LANGUAGES.split() for name in names.split("/")}


def language_code(value: Any) -> str | None:
    """The ISO 639-1 code for `en`, `en-US`, `eng` or `English`, and None for what names no language."""
    found = re.match(r"\s*([a-z]+)", value.lower()) if isinstance(value, str) else None
    return _CODES.get(found[1]) if found else None
