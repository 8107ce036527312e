import json
from pathlib import Path

import attrs
import av
import pytest

import spkplug
from media_files import encode
from tone_voices import Introductions, Tones, cli, labels, record, run, tone, tone_registry, write_transcript

ADA, BEN, CY = 5, 10, 15
HALF_ADA = {ADA: 0.62, 30: 0.785}  # Scores 0.8 against Ada: likelier than not, but not sure.


@pytest.fixture(autouse=True)
def voices(home):
    record(home / "voices/Ada/1.wav", ADA)
    record(home / "voices/Ben.WAV", BEN)
    return home / "voices"


def test_enrolled_voices_are_named_and_strangers_are_not(home):
    result = run(record(home / "ep.wav", CY, ADA, BEN, 20, CY), voices="voices")
    assert labels(result) == ["unknown_1", "Ada", "Ben", "unknown_4", "unknown_1"]
    assert [(s.id, s.source) for s in result.speakers][:2] == [("unknown_1", None), ("Ada", "voice")]
    assert list(result.pipeline) == ["spkplug", "linked", "extractor", "labeler"]
    assert result.media.path == str(home / "ep.wav")


def test_a_name_below_the_threshold_stays_a_candidate(home):
    media = record(home / "ep.wav", BEN, HALF_ADA)
    doubtful = run(media, voices="voices").speakers[1]
    assert (doubtful.id, doubtful.name, doubtful.confidence) == ("unknown_2", None, 0.0)
    assert doubtful.candidates[0].name == "Ada"
    assert labels(run(media, voices="voices", min_confidence=0)) == ["Ben", "Ada"]


def test_the_cast_limits_names_from_voices_and_words_and_spells_them(home):
    media = record(home / "ep.wav", ADA, BEN, (CY, "I am Cy Young."), (20, "I am Di Ray."), subtitles=".srt")
    assert labels(run(media, voices="voices", cast=["ADA", "Cy young"])) == [
        "Ada",
        "unknown_2",
        "Cy young",
        "unknown_4",
    ]


def test_an_enrolled_voice_outranks_the_words_which_name_the_rest(home):
    media = record(
        home / "ep.wav", (ADA, "I am Napoleon Bonaparte."), (CY, "I am Cy Young."), subtitles=".srt"
    )
    result = run(media, voices="voices")
    assert [(s.name, s.source) for s in result.speakers] == [("Ada", "voice"), ("Cy Young", "text")]
    assert result.speakers[1].evidence == (spkplug.Evidence("ep", 5.5, "I am Cy Young."),)


def test_a_diarized_transcript_keeps_its_ids_and_real_names(home):
    lines = [("SPEAKER_00", "Hello."), ("Bennie Hill", "Hi."), ("SPEAKER_02", "I am Cy Young.")]
    write_transcript(home / "ep.json", lines)
    result = run(record(home / "ep.wav", ADA, BEN, CY), voices="voices")
    assert [(s.id, s.name, s.source, s.voice) for s in result.speakers] == [
        ("SPEAKER_00", "Ada", "voice", "Ada"),
        ("Bennie Hill", "Bennie Hill", "transcript", "unknown_2"),
        ("SPEAKER_02", "Cy Young", "text", "unknown_3"),
    ]


def test_the_resolver_sees_the_voices_and_their_evidence_counts_once(home):
    seen = []

    class Spy(Introductions):
        def resolve(self, conversation):
            seen.append(conversation)
            return super().resolve(conversation)

    class Gendered(Tones):
        def female_probability(self, voiceprint):
            return 0.25

    write_transcript(home / "ep.json", [("S1", "Hello."), ("S2", "I am Ada 80%.")])
    media = record(home / "ep.wav", BEN, HALF_ADA)
    result = run(media, voices="voices", resolver=Spy(), extractor=Gendered(), min_confidence=0)
    assert seen[0].known == {"S1": "Ben"}
    assert seen[0].female == {"S1": 0.25, "S2": 0.25}
    assert seen[0].voice_scores["S2"] == pytest.approx({"Ada": 0.8, "Ben": -24}, abs=0.1)
    assert result.speakers[1].confidence == pytest.approx(0.8)


def test_media_with_several_tracks_says_which_it_used(home, caplog):
    cues = write_transcript(home / "source.srt", [(None, "I am Cy Young.")])
    with av.open("ep.mkv", "w") as output, av.open(cues) as source:
        tracks = [output.add_stream("pcm_s16le", spkplug.SAMPLE_RATE, layout="mono") for _ in range(2)]
        text = output.add_stream_from_template(source.streams.subtitles[0])
        for track, voice in zip(tracks, (CY, ADA), strict=True):
            output.mux(encode(track, tone(voice, 5)))
        packet = next(source.demux())
        packet.stream = text
        output.mux(packet)
    for _ in ("decoded", "cached"):
        caplog.clear()
        assert labels(run("ep.mkv", voices="voices")) == ["Cy Young"]
        assert "using audio track 0" in caplog.text
        assert "using its subtitle track 0" in caplog.text
    second = run("ep.mkv", voices="voices", track=1)
    assert (labels(second), second.media.track) == (["Ada"], 1)
    with pytest.raises(spkplug.InputError, match="no subtitle track 1"):
        run("ep.mkv", subtitle_track=1)


def test_transcripts_alone_never_touch_the_extractor(home):
    registry = tone_registry()
    registry.of_kind("extractor").clear()
    path = write_transcript(home / "talk.json", [("SPEAKER_00", "I am Cy Young."), ("SPEAKER_01", "Hi.")])
    assert labels(run(path, voices="voices", registry=registry)) == ["Cy Young", "SPEAKER_01"]


def test_a_transcript_without_speakers_or_media_passes_through(home, capsys):
    path = write_transcript(home / "talk.srt", [(None, "One."), (None, "Two.")])
    assert cli("run", path, "--format", "srt") == 0
    out, err = capsys.readouterr()
    assert out.split() == path.read_text().split()
    assert "neither speakers nor media" in err


def test_subtitles_without_text_hold_names_and_say_why(home, capsys):
    assert cli("run", record(home / "ep.wav", ADA), "--voices", "voices", "-o", "x.srt") == 0
    assert "Ada" in Path("x.srt").read_text()
    assert "Add --transcribe" in capsys.readouterr().err


def test_silence_gives_an_empty_result(home, capsys):
    assert cli("run", record(home / "quiet.wav", 0), "--voices", "voices", "--format", "json") == 0
    result = json.loads(capsys.readouterr().out)
    assert result["segments"] == result["speakers"] == []


def test_the_table_shows_text_as_it_is(home, capsys):
    path = write_transcript(home / "talk.json", [("S1", "I am [bold]Cy :smile: \x1b[2J[/red].")])
    assert cli("run", path) == 0
    out = capsys.readouterr().out
    assert "[bold]Cy :smile:" in out
    assert "[/red]" in out
    assert "\x1b" not in out


class Offline(Tones):
    def prepare(self):
        raise spkplug.UnavailableError("Put the models in SPKPLUG_MODELS.")


class Embedded(Tones):
    name = "gmm"
    role = "fallback"


def test_missing_models_fall_back_to_gmm_which_learns_nothing(home, voices, capsys):
    media = record(home / "ep.wav", ADA, (CY, "I am Cy Young."), subtitles=".srt")
    registry = tone_registry(Offline, Embedded)
    assert cli("run", media, "--voices", voices, "--learn", "--format", "json", registry=registry) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["pipeline"]["extractor"] == "gmm"
    assert [each["name"] for each in json.loads(out)["speakers"]] == ["Ada", "Cy Young"]
    assert err.count("SPKPLUG_MODELS") == 1
    assert not (voices / "Cy Young").exists()


def test_a_named_extractor_is_never_swapped(home, capsys):
    media = record(home / "ep.wav", ADA)
    assert cli("run", media, "--extractor", "neural", registry=tone_registry(Offline, Embedded)) == 1
    assert "Put the models" in capsys.readouterr().err


def test_a_full_cache_needs_no_models(home):
    media = record(home / "ep.wav", ADA)
    first = run(media, voices="voices")
    assert run(media, voices="voices", registry=tone_registry(Offline)) == first


@pytest.mark.parametrize(
    "arguments",
    [
        "--learn",
        "--voices absent",
        "--min-confidence 90",
        "--min-confidence nan",
        "--jobs 0",
        "--track -1",
        "--format nothing",
        "--format whisper",
        "--format srt --format vtt",
        "--format vtt -o x.srt",
        "other.wav -o x.srt",
        "other.wav --format json",
        "--transcript absent.srt",
        "--labeler nothing",
        "--template nothing",
        "--set extractor.nothing=1",
        "--set extractor.floor=high",
        "--set nothing.floor=1",
        "--set format.pattern=x",
        "--set floor",
    ],
)
def test_options_that_do_not_fit_stop_before_any_work(home, arguments, capsys):
    record(home / "ep.wav", ADA)
    record(home / "other.wav", BEN)
    assert cli("run", "ep.wav", *arguments.split()) == 2
    assert "error:" in capsys.readouterr().err
    assert not (home.parent / "cache").exists()


@attrs.frozen(kw_only=True, slots=False)
class Overconfident(Introductions):
    name = "overconfident"

    def resolve(self, conversation):
        return {"S1": [spkplug.Candidate("Ada", 1.5)]}


def test_a_resolver_that_breaks_its_contract_is_named(home, monkeypatch):
    monkeypatch.delenv("SPKPLUG_DEBUG")
    with pytest.raises(spkplug.PluginError, match="resolver overconfident"):
        run(write_transcript(home / "talk.json", [("S1", "Hi.")]), resolver=Overconfident())


def test_an_earlier_results_guesses_yield_to_the_cast(home):
    lines = [("SPEAKER_00", "I am Cy Young."), ("SPEAKER_01", "I am Di Ray."), ("Bennie Hill", "Hi.")]
    run(write_transcript(home / "ep.json", lines), output="first.json")
    assert labels(run("first.json")) == ["Cy Young", "Di Ray", "Bennie Hill"]
    assert labels(run("first.json", cast=["Cy Young"])) == ["Cy Young", "SPEAKER_01", "Bennie Hill"]


def test_an_earlier_results_guesses_yield_to_an_enrolled_voice(home):
    lines = [("SPEAKER_00", "I am Napoleon Bonaparte."), ("SPEAKER_01", "I am Cy Young.")]
    assert labels(run(write_transcript(home / "words.json", lines), output="first.json"))[0] != "Ada"
    result = run(record(home / "ep.wav", ADA, CY), transcript="first.json", voices="voices")
    assert [(s.name, s.source) for s in result.speakers] == [("Ada", "voice"), ("Cy Young", "text")]


def test_a_mistyped_cast_name_brings_a_notice(home, caplog):
    record(home / "voices/Penny/1.wav", CY)
    record(home / "ep.wav", CY, BEN)
    assert labels(run("ep.wav", voices="voices", cast=["penny"]))[0] == "Penny"
    assert "--cast" not in caplog.text
    run("ep.wav", voices="voices", cast=["Peny"])
    assert "--cast Peny: not in voices" in caplog.text
    assert "Did you mean Penny?" in caplog.text
    caplog.clear()
    write_transcript(home / "talk.json", [("S0", "I am Ada Lovelace."), ("S1", "I am Alan Turing.")])
    run("talk.json", cast=["Ada Lovelace", "Allan Turing"])
    assert "nothing points to Allan Turing," in caplog.text
