"""A recording's audio, identified by its content and split into the sources to process."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from spkplug import InputError, Media, Result
from spkplug_media.container import MediaInfo
from spkplug_media.folders import in_real_folder
from spkplug_media.memory import InMemory, MediaFile
from spkplug_media.sources import Mix, Source, channel_sources, multitrack_sources
from spkplug_media.store import content_hash, media_info, remembered

MICROPHONES = "microphones"  # The key in `Result.extra` that lists a multitrack recording's files.


@attrs.frozen
class RecordedAudio:
    """`media` is the first file. `hashes` has each source's content, and `cache` says whether to use it."""

    media: Media
    info: MediaInfo
    sources: tuple[Source, ...]
    hashes: tuple[str, ...]
    extra: dict[str, Any]
    notices: tuple[str, ...]
    cache: bool


def open_audio(
    files: Sequence[Path] | InMemory,
    track: int | None = None,
    multitrack: bool = False,
    split_channels: bool = False,
    cache: bool = True,
) -> RecordedAudio:
    """With `split_channels`, each side of a call is a source. Audio in memory is never cached."""
    paths: list[MediaFile] = [files] if isinstance(files, InMemory) else list(files)
    cache = cache and not isinstance(files, InMemory)
    hashes = {path: content_hash(path, cache) for path in paths}
    info = media_info(first := paths[0], hashes[first], cache)

    def found() -> list[list[Any]]:
        sources = multitrack_sources(paths, track) if multitrack else channel_sources(first, track)
        return [[paths.index(s.path), s.track, s.channel, s.number, s.name, s.muted] for s in sources]

    if multitrack or split_channels:
        key = ("sources", [*hashes.values()], track, multitrack and [path.name for path in paths])
        sources = tuple(Source(paths[at], *fields) for at, *fields in remembered(key, found, cache))
    else:
        sources = (Source(first, info.audio_track(track).number),)
    media = Media("-" if isinstance(first, InMemory) else _real(first), hashes[first], sources[0].track)
    extra = {}
    if multitrack and not isinstance(files, InMemory):
        folder = Path(media.path).parent
        extra[MICROPHONES] = [
            {
                "path": Path(os.path.relpath(_real(path), folder)).as_posix(),
                "hash": hashes[path],
                "track": number,
            }
            for path, number in dict.fromkeys((Path(str(each.path)), each.track) for each in sources)
        ]
    notice = info.track_notice() if track is None and not multitrack else None
    notices = (notice.removeprefix(f"{first}: "),) if notice else ()
    return RecordedAudio(media, info, sources, tuple(hashes[s.path] for s in sources), extra, notices, cache)


def audio_of(result: Result) -> Source | Mix:
    """The audio behind a result, as one stream. Raises `InputError` if a file has moved or changed."""
    if not result.media:
        raise InputError(f"{result.recording}: this result was made without audio.")
    if (first := Path(result.media.path)).name == "-":
        raise InputError(f"{result.recording}: its audio was in memory, and is gone. Run spkplug on a file.")
    try:
        files = [
            (first.parent / f["path"], f["hash"], int(f["track"])) for f in result.extra.get(MICROPHONES, ())
        ]
    except (TypeError, ValueError, KeyError) as error:
        raise InputError(
            f"{result.recording}: its list of microphones is damaged. Run spkplug again."
        ) from error
    sources = []
    for path, content, track in files or [(first, result.media.hash, result.media.track)]:
        if not path.is_file() or content_hash(path) != content:
            raise InputError(f"{path}: moved or changed since this result. Run spkplug on it again.")
        sources.append(Source(path, track))
    return Mix(sources) if len(sources) > 1 else sources[0]


def _real(path: Path) -> str:
    return str(in_real_folder(path))
