"""The voices in a library's clips. A large library's are cached, since finding each takes a clustering."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256

from spkplug import Extractor, InputError, SpkplugError, Voiceprint
from spkplug_media.cache import analyze, get_ready
from spkplug_media.store import content_hash, load_arrays, save_arrays
from spkplug_media.workers import Workers
from spkplug_voices.records import Clip

WORTH_CACHING = 20  # Clips.

Found = Mapping[str, Voiceprint | None]  # By name. None where there is too little speech.


def voices_in(
    clips: Sequence[Clip], extractor: Extractor, workers: Workers, cache: bool
) -> list[Found | SpkplugError]:
    """For each clip, its voices or its error."""
    keys = _keys(clips, extractor, workers) if cache and len(clips) >= WORTH_CACHING else {}
    stored = {
        clip: {name: voice} for clip, key in keys.items() if (voice := _load(key)) for name in clip.spans
    }
    new = [clip for clip in clips if clip not in stored]
    computed = dict(zip(new, _computed(new, extractor, workers, cache), strict=True))
    for clip, outcome in computed.items():
        if clip in keys and not isinstance(outcome, SpkplugError):
            for voice in filter(None, outcome.values()):
                _save(keys[clip], voice)
    return [stored.get(clip) or computed[clip] for clip in clips]


def _computed(
    clips: Sequence[Clip], extractor: Extractor, workers: Workers, cache: bool
) -> list[Found | SpkplugError]:
    heavy = get_ready([clip.path for clip in clips], extractor, cache=cache)
    work = partial(_voiceprints, extractor, cache)
    return workers.map(work, clips, "Enrolling voices", heavy, extractor.thread_safe)


def _voiceprints(extractor: Extractor, cache: bool, clip: Clip, threads: int) -> Found:
    analysis = analyze(clip.path, extractor, threads=threads, cache=cache).analysis
    return {name: extractor.voiceprint(analysis, spans) for name, spans in clip.spans.items()}


def _keys(clips: Sequence[Clip], extractor: Extractor, workers: Workers) -> dict[Clip, object]:
    """For the clips that are one person's throughout.

    An extractor's `cache_key` covers only its analysis. So one voiceprint is always worked out afresh, and
    is part of every key: when the extractor's weights or code change it, no stored one is used.
    """
    hashes = {}
    for clip in (clip for clip in clips if all(spans is None for spans in clip.spans.values())):
        with suppress(InputError):  # It is reported when its turn comes.
            hashes[clip] = content_hash(clip.path)
    for clip in sorted(hashes, key=hashes.__getitem__):
        (outcome,) = _computed([clip], extractor, Workers(scheduler=workers.scheduler), True)
        if not isinstance(outcome, InputError | Mapping):
            raise outcome
        for voice in filter(None, () if isinstance(outcome, InputError) else outcome.values()):
            probe = sha256(voice.vector.tobytes()).hexdigest(), voice.seconds
            shared = "voiceprint", extractor.cache_key(), extractor.options(), probe
            return {each: (content, shared) for each, content in hashes.items()}
    return {}


def _load(key: object) -> Voiceprint | None:
    stored = load_arrays(key)
    return stored and Voiceprint(stored[1]["vector"], stored[0], stored[1].get("statistics"))


def _save(key: object, voice: Voiceprint) -> None:
    statistics = {} if voice.statistics is None else {"statistics": voice.statistics}
    save_arrays(key, float(voice.seconds), {"vector": voice.vector, **statistics})
