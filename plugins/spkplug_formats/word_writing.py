"""A result as a Word document. Its look is all in styles, so that a reader can change it in one place."""

import io
import re
import unicodedata
from typing import TYPE_CHECKING

from spkplug import Result
from spkplug_formats.handout import SPEAKERS_HEADING, TURNS_HEADING, length_line, paragraphs, speaker_lines
from spkplug_formats.values import one_line

if TYPE_CHECKING:
    from docx.document import Document

# Without spaces, a style's name is also its id, which is what the text of the document refers to.
TURN_STYLE, SPEAKER_STYLE, _NAME_STYLE, _TIME_STYLE = "Turn", "TalkTime", "SpeakerName", "Time"


def docx_bytes(result: Result) -> bytes:
    from docx.oxml import OxmlElement

    document = _blank(_xml_text(result.recording), result.language)
    end = document.add_paragraph()  # `add_paragraph` searches the whole body, and inserting does not.

    def add(style: str, *runs: tuple[str, str | None]) -> None:
        paragraph = end.insert_paragraph_before()
        paragraph._p.style = style  # By id, since looking up a name takes longer than all the rest.
        if right_to_left := _is_right_to_left(runs[-1][0]):
            paragraph._p.get_or_add_pPr().append(OxmlElement("w:bidi"))
        for text, look in (run for run in runs if run[0]):
            run = paragraph.add_run(text)
            if look:
                run._r.style = look
            elif right_to_left:
                run.font.rtl = True

    add("Title", (_xml_text(result.recording), None))
    if length := length_line(result):
        add("Normal", (length, _TIME_STYLE))
    if speakers := speaker_lines(result):
        add("Heading1", (SPEAKERS_HEADING, None))
    for name, talk in speakers:
        add(SPEAKER_STYLE, (_xml_text(name), _NAME_STYLE), (talk and f"\t{talk}", None))
    add("Heading1", (TURNS_HEADING, None))
    for name, time, text in paragraphs(result):
        head = (_xml_text(name), _NAME_STYLE), ("  " + time if name and time else time, _TIME_STYLE)
        add(TURN_STYLE, *head, ("\n" * bool(text and (name or time)) + _xml_text(text), None))
    document.element.body.remove(end._p)
    document.save(saved := io.BytesIO())
    return _undated(saved)


def _blank(title: str, language: str | None) -> "Document":
    import docx
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Cm, Pt, RGBColor

    document = docx.Document()
    properties = document.core_properties
    properties._element.clear()  # The template's author and dates are not this document's.
    properties.title = title[:255]
    styles = document.styles
    styles["Normal"].font.name = "Calibri"
    for default in styles.element.xpath("w:docDefaults//w:lang") if language else ():
        default.set(qn("w:val"), _xml_text(language))  # For Word's spelling check.
    for name, space in ((TURN_STYLE, 10), (SPEAKER_STYLE, 2)):
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = styles["Normal"]
        style.paragraph_format.space_after = Pt(space)
        style.paragraph_format.widow_control = True  # So a name is never alone at the foot of a page.
    styles[SPEAKER_STYLE].paragraph_format.tab_stops.add_tab_stop(Cm(6))
    styles["Heading 1"].paragraph_format.space_after = Pt(6)
    styles.add_style(_NAME_STYLE, WD_STYLE_TYPE.CHARACTER).font.bold = True
    styles.add_style(_TIME_STYLE, WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor(0x66, 0x66, 0x66)
    footer = document.sections[0].footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    return document


def _undated(saved: io.BytesIO) -> bytes:
    """The archive without the time of writing, so that one result always gives the same bytes."""
    import zipfile

    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(undated := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()


def _xml_text(text: str | None) -> str:
    return re.sub("[\ufffe\uffff]", "", one_line(text))


def _is_right_to_left(text: str) -> bool:
    directions = map(unicodedata.bidirectional, text)
    return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"
