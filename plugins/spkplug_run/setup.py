"""What the stages need besides their records: the settings, the components and the voice library."""

import logging
from collections.abc import Mapping, Sequence

import attrs

from spkplug import Components, Extractor, Labeler, NameResolver, Transcriber, UnavailableError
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
    library_names  by `name_key`
    spellings      the library's names that the user has spelt, which excludes the learned ones
    is_heavy       there is enough new audio to be worth several processes
    """

    settings: Settings
    components: Components
    cast: tuple[str, ...] = ()
    library_names: Mapping[str, str] = attrs.field(factory=dict)
    spellings: tuple[str, ...] = ()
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
        names = library.names if library else {}
        cast = tuple(given_name(each, names) for each in settings.cast)
        for name, question in near_misses(cast if names else (), names).items():
            log.warning(
                f"--cast {name}: not in {settings.voices}, so only words can give that name.{question}"
            )
        spelt = (
            name for clip in (library.clips if library else ()) if not clip.learned for name in clip.spans
        )
        return cls(
            settings=settings,
            components=components,
            transcriber=transcriber,
            cast=cast,
            library_names=names,
            spellings=tuple(dict.fromkeys(spelt)),
            corrections=load_corrections(library, settings.encoding) if library else (),
        )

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
        samples = (
            library.embed(extractor, workers, () if needs_all else self.cast, settings.cache)
            if library
            else []
        )
        if library and not (library.clips or self.corrections or settings.learn):
            log.warning(f"{library.folder}: holds no voices. It takes <Name>/<clips> or <Name>.<media>.")
        voices = Voices.of(samples, extractor)
        return attrs.evolve(self, extractor=extractor, labeler=labeler, voices=voices, is_heavy=is_heavy)

    def voices_for(self, context: Context) -> Voices:
        """Those whom a recording's cast allows."""
        if not context.cast:
            return self.voices
        allowed = set(context.cast)
        return Voices({k: v for k, v in self.voices.cast.items() if k in allowed}, self.voices.learned)

    @property
    def resolver(self) -> NameResolver | None:
        """Loaded when words first need it. Copies of this setup share it."""
        if not self._loaded:
            if resolver := self.components.create_resolver():
                resolver.prepare()
            self._loaded.append(resolver)
        return self._loaded[0]
