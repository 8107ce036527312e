"""The dialogues here are model-written."""

import pytest

from name_scenes import conversation, named, shipped
from spkplug_names.language import languages

DIALOGUES = {
    "es": (
        """
        A: Muy buenas, esto es Ciencia al Día. Yo soy Inés Carrasco \
           y hoy tengo conmigo a Joaquín Peña, biólogo marino.
        B: Hola, Inés, qué alegría estar aquí.
        A: Joaquín, ¿por qué desaparecen los corales?
        B: Sobre todo por el calor. Ya lo advirtió Jacques Cousteau.
        """,
        {"A": "Inés Carrasco", "B": "Joaquín Peña"},
    ),
    "fr": (
        """
        A: Bonsoir à toutes et à tous, je m'appelle Hélène Garnier. \
           Ce soir, j'accueille Benoît Lefèvre, boulanger à Rouen.
        B: Bonsoir Hélène, merci de me recevoir.
        A: Alors Benoît, à quelle heure commence votre journée ?
        B: Vers trois heures. Même Emmanuel Macron dort encore.
        """,
        {"A": "Hélène Garnier", "B": "Benoît Lefèvre"},
    ),
    "de": (
        """
        A: Schönen guten Abend, mein Name ist Jutta Brandt. \
           Mein Gast ist heute Jürgen Köhler, Förster im Harz.
        B: Guten Abend, Frau Brandt. Danke für die Einladung.
        A: Herr Köhler, wie steht es um den Wald?
        B: Schlecht. Die Fichten sterben, das weiß auch Olaf Scholz.
        """,
        {"A": "Jutta Brandt", "B": "Jürgen Köhler"},
    ),
    "pt": (
        """
        A: Fala, galera! Eu sou a Beatriz Nogueira e hoje eu converso com o João da Silva, que é pescador.
        B: Oi, Beatriz, obrigado pelo convite.
        A: João, como está o mar este ano?
        B: Está fraco. Nem o Lula resolve isso.
        """,
        {"A": "Beatriz Nogueira", "B": "João da Silva"},
    ),
}


@pytest.mark.parametrize("code", DIALOGUES)
@pytest.mark.parametrize("stated", [True, False])
def test_four_lines_name_host_and_guest(code, stated):
    script, names = DIALOGUES[code]
    assert named(script, language=code if stated else None) == names


@pytest.mark.parametrize("stated", ["en", "es-MX", "spanish"])
def test_a_file_s_language_may_be_careless_or_spelt_out(stated):
    script, names = DIALOGUES["es"]
    assert named(script, language=stated) == names


def test_a_cue_that_must_open_its_clause():
    assert named("A: Bonjour, ici Claire Dubois.\nB: Bonjour à vous.") == {"A": "Claire Dubois"}
    assert "A" not in named("A: Nous avons ici Claire Dubois.\nB: Bonjour à vous.", threshold=0.5)


def test_evidence_quotes_the_words_as_they_were_said():
    evidence = shipped().resolve(conversation(DIALOGUES["fr"][0]))["A"][0].evidence[0]
    assert evidence.text == "Bonsoir à toutes et à tous, je m'appelle Hélène Garnier."


@pytest.mark.parametrize(
    "words",
    [
        "Hola, me llamo Ana García.\nB: Encantado. ¿De dónde eres?",
        "hola me llamo ana garcía y trabajo en el puerto\nB: y desde cuándo trabajas allí",
        "Bonjour, moi c'est Ana García.\nB: Enchanté. Vous venez de loin ?",
        "Hallo, ich bin Ana García und arbeite im Hafen.\nB: Seit wann denn?",
        "Olá, chamo-me Ana García.\nB: Muito prazer. De onde vem?",
    ],
)
def test_a_plain_self_introduction(words):
    assert named(f"A: {words}") == {"A": "Ana García"}


@pytest.mark.parametrize(
    "script",
    [
        "A: Ich bin Lehrer und ich bin Vater.\nB: Danke, Leute. Das ist Arbeit.\nA: Genau, Arbeit.",
        "A: Soy de Valencia. Pedro Sánchez habló ayer.\nB: Perfecto, seguimos.\nA: Perfecto, gracias.",
        "A: Je suis à Paris. Marie Curie y a vécu.\nB: Formidable, merci.\nA: Formidable, oui.",
    ],
)
def test_nouns_places_and_people_who_are_discussed_name_nobody(script):
    assert named(script, threshold=0.8) == {}


@pytest.mark.parametrize(
    ("script", "name", "language"),
    [
        (
            "A: Buongiorno a tutti, sono Marco Rossi e oggi parliamo di vino.\nB: Che bello.",
            "Marco Rossi",
            "Italian",
        ),
        (
            "A: Hallo, ik ben Anna de Vries en dit is de eerste aflevering.\nB: Leuk.",
            "Anna de Vries",
            "Dutch",
        ),
        (
            "A: Dzień dobry, nazywam się Ewa Nowak i to jest mój podcast.\nB: Bardzo się cieszę.",
            "Ewa Nowak",
            "Polish",
        ),
        (
            "A: Привет, меня зовут Ольга Петрова, и это наш подкаст.\nB: Да, очень рад.",
            "Ольга Петрова",
            "Russian",
        ),
        ("A: 大家好，我是王伟。\nB: 谢谢你。", "王伟", "Chinese"),
    ],
)
def test_another_language_needs_a_cast_and_says_so(script, name, language):
    assert named(script, cast=(name, "Tom Hardy")) == {"A": name}
    assert named(script, threshold=0) == {}
    assert f"in {language}, in which only people in a cast are named" in shipped().notice(
        conversation(script)
    )


@pytest.mark.parametrize(
    ("script", "evidence", "reason"),
    [
        ("A: Bore da, croeso i'r rhaglen heddiw.\nB: Diolch yn fawr iawn.", {}, "no naming cues"),
        ("A: It rained all week.\nB: So it did.", {}, "No name is said"),
        ("A: I'm Ada Lovelace.\nB: Hello.", {"cast": ("Tom Hardy",)}, "The words name Ada Lovelace"),
        ("A: ♪", {}, "no words"),
    ],
)
def test_says_why_nobody_is_named(script, evidence, reason):
    assert reason in shipped().notice(conversation(script, **evidence))


@pytest.mark.parametrize(
    ("language", "words", "reply"),
    [
        ("de", "Ich bin Petra Schulz sehr dankbar, dass sie das übernommen hat.", "Ja, das war gut."),
        ("de", "Ich bin Thomas Müller gestern im Supermarkt begegnet.", "Und was hat er gesagt?"),
        ("fr", "Ici Victor Hugo a écrit une grande partie de son roman.", "Je ne le savais pas."),
        ("fr", "Moi je suis Thomas Pesquet sur Instagram depuis des années.", "Ses photos sont belles."),
        ("fr", "Le meilleur joueur, pour moi c'est Zinédine Zidane.", "Je ne suis pas d'accord."),
    ],
)
def test_words_that_only_begin_like_a_self_introduction_name_nobody(language, words, reply):
    assert named(f"A: {words}\nB: {reply}", threshold=0.7, language=language) == {}


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        (
            "en",
            "Let's go round the table.|Mark Olsen, backend engineer.|Dana Cole, I run operations.|Thanks.",
        ),
        ("de", "Wer ist heute da?|Mark Olsen mein Name, ich bin Arzt.|Hallo, Dana Cole, Anwältin.|Danke."),
        ("es", "¿Quién está hoy?|Buenos días, Mark Olsen, abogado.|Dana Cole, soy ingeniera.|Gracias."),
    ],
)
def test_in_a_roll_call_each_one_s_own_name_is_the_likeliest(language, lines):
    script = "\n".join(f"{who}: {line}" for who, line in zip("ABCA", lines.split("|"), strict=True))
    assert named(script, threshold=0.5, language=language) == {"B": "Mark Olsen", "C": "Dana Cole"}


@pytest.mark.parametrize("code", languages())
def test_no_phrase_has_two_glosses(code):
    phrases = [" ".join(each.split()) for own in languages()[code].cues.values() for each in own.split(",")]
    assert [each for each in phrases if phrases.count(each) > 1 or not each] == []
