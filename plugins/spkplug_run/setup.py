"""What the stages need besides their records: the settings, the components and the voice library."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from spkplug import (
    Components,
    Conversation,
    Extractor,
    Labeler,
    NameResolver,
    Segment,
    Transcriber,
    UnavailableError,
    name_key,
)
from spkplug.contracts import blaming
from spkplug_media import cache, store
from spkplug_media.downloads import models_folder
from spkplug_media.workers import Progress, Workers
from spkplug_run.casts import given_name, near_misses
from spkplug_run.records import Context, Job
from spkplug_run.settings import Settings
from spkplug_voices.corrections import Correction, load_corrections
from spkplug_voices.library import Library, Voices

log = logging.getLogger("spkplug")
MANY = 50  # From this many recordings, light work on each is still worth several processes.


@attrs.frozen(kw_only=True)
class Setup:
    """This is what travels to the workers.

    cast           the --cast names, as the library spells them
    library_names  by `name_key`, without those that are spelt by ear
    spellings      the library's names that the user has spelt
    unconfirmed    its other names, which are learned; `by_ear` are those that only a recogniser has spelt
    respelt        the spelling that --cast has for any of them
    is_heavy       there is enough new audio to be worth several processes
    """

    settings: Settings
    components: Components
    cast: tuple[str, ...] = ()
    library_names: Mapping[str, str] = attrs.field(factory=dict)
    spellings: tuple[str, ...] = ()
    unconfirmed: tuple[str, ...] = ()
    by_ear: frozenset[str] = frozenset()
    respelt: Mapping[str, str] = attrs.field(factory=dict)
    corrections: Sequence[Correction] = ()
    extractor: Extractor | None = None
    labeler: Labeler | None = None
    transcriber: Transcriber | None = None
    voices: Voices = attrs.Factory(Voices)
    is_fallback: bool = False
    is_heavy: bool = False
    compress: bool = False
    progress: Progress | None = None
    _loaded: list[NameResolver | None] = attrs.Factory(list)

    @classmethod
    def checked(cls, settings: Settings, components: Components, library: Library | None) -> "Setup":
        """Enough for transcripts alone. It raises now for whatever does not fit, before any work."""
        store.size_limit()
        models_folder()
        components.check()
        transcriber = None
        if settings.transcribe or components.transcriber:
            transcriber = components.create_transcriber()
            if settings.language:
                transcriber.check_language(settings.language)
        known = library or Library(Path())
        names = {name_key(name): name for name in known.spelt_by("text", "user")}
        cast = tuple(given_name(each, names) for each in settings.cast)
        setup = cls(
            settings=settings,
            components=components,
            transcriber=transcriber,
            cast=cast,
            library_names=names,
            spellings=tuple(known.spelt_by("user")),
            unconfirmed=tuple(known.spelt_by("ear", "text")),
            by_ear=frozenset(known.spelt_by("ear")),
            corrections=load_corrections(library, settings.encoding) if library else (),
        )
        respelt = setup.respelt_by(cast)
        unknown = [each for each in cast if known.clips and each not in respelt.values()]
        for name, question in near_misses(unknown, known.names).items():
            log.warning(
                f"--cast {name}: not in {settings.voices}, so only words can give that name.{question}"
            )
        return attrs.evolve(setup, respelt=respelt)

    def for_audio(self, jobs: Sequence[Job], library: Library | None, workers: Workers) -> "Setup":
        """With the extractor, the labeler and the library's voices. With no `jobs`, it is ready for any."""
        try:
            return self._for_audio(jobs, library, workers)
        except UnavailableError as reason:
            fallback = attrs.evolve(self, components=self.components.fallback(reason), is_fallback=True)
            return fallback._for_audio(jobs, library, workers)

    def _for_audio(self, jobs: Sequence[Job], library: Library | None, workers: Workers) -> "Setup":
        settings, extractor = self.settings, self.components.create_extractor()
        labeler = self.components.create_labeler(extractor)
        files = [path for job in jobs for path in job.media_files]
        if not (files and settings.cache):
            cache.prepare(extractor)
        is_heavy = cache.get_ready(files, extractor, settings.track, settings.cache)
        needs_all = settings.learn or not jobs or any(job.cast_file for job in jobs)
        only = () if needs_all else (*self.cast, *self.respelt)
        samples = library.embed(extractor, workers, only, settings.cache) if library else []
        if library and not (library.clips or self.corrections or settings.learn):
            log.warning(f"{library.folder}: holds no voices. It takes <Name>/<clips> or <Name>.<media>.")
        voices = Voices.of(samples, extractor)
        return attrs.evolve(self, extractor=extractor, labeler=labeler, voices=voices, is_heavy=is_heavy)

    def voices_for(self, context: Context) -> Voices:
        """Those whom a recording's cast allows, as it spells them."""
        if not context.cast:
            return self.voices
        names = {name: name for name in context.cast} | dict(context.respelt)
        return Voices(
            {names[name]: voice for name, voice in self.voices.cast.items() if name in names},
            {names[name]: why for name, why in self.voices.learned.items() if name in names},
        )

    def respelt_by(self, cast: Sequence[str]) -> dict[str, str]:
        """A cast's spelling of each unconfirmed name. The resolver judges which were misheard."""
        listed = {name_key(name): name for name in cast}
        spelt = {name: listed[name_key(name)] for name in self.unconfirmed if name_key(name) in listed}
        free = [name for name in listed.values() if name not in (*self.spellings, *spelt.values())]
        others = [name for name in self.unconfirmed if name not in spelt]
        if free and others and (resolver := self.resolver):
            lines = tuple(Segment(None, None, name, f"My name is {name}.") for name in others)
            with blaming(resolver):
                found = resolver.respellings(Conversation(segments=lines, cast=tuple(cast), language="en"))
            found = {name: found[name] for name in others if found.get(name) in free}
            counts = Counter(found.values())  # Two learned voices are not one person.
            spelt |= {name: spelling for name, spelling in found.items() if counts[spelling] == 1}
        return spelt

    @property
    def resolver(self) -> NameResolver | None:
        """Loaded when words first need it. Copies of this setup share it."""
        if not self._loaded:
            if resolver := self.components.create_resolver():
                resolver.prepare()
            self._loaded.append(resolver)
        return self._loaded[0]
