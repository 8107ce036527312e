"""Diarization error, wrong speakers and speaker counts of the default run, without voices.

    python tests/benchmarks/diarization.py CORPUS... [--telephone] [--speakers N] [--set NAME=VALUE]

A CORPUS has episodes/, with RTTM references, and may have labelled.uem. Rates are percentages, with 0.25 s
free on each side of a boundary. A count is right from that of the people who talk for 2 s to that of all.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from scipy import signal

import spkplug
from spkplug import SAMPLE_RATE
from spkplug.spans import covered
from spkplug_lab.metrics import Errors, identification_errors, speaker_spans
from spkplug_media.clips import wav_bytes
from spkplug_media.folders import files_under, is_media

COLLAR, MINOR_SECONDS = 0.5, 2.0


def telephone(samples):
    """300 to 3400 Hz, at 8 kHz, in 8-bit µ-law."""
    band = signal.sosfilt(signal.butter(6, [300, 3400], "band", fs=SAMPLE_RATE, output="sos"), samples)
    line = signal.resample_poly(band, 1, 2).clip(-1, 1)
    codes = np.rint(np.log1p(255 * np.abs(line)) / np.log(256) * 127)
    return signal.resample_poly(np.sign(line) * (256 ** (codes / 127) - 1) / 255, 2, 1)


def talk_times(result, uem):
    spans = speaker_spans(result).values()
    return np.array([(np.diff(own) if uem is None else covered(own, uem)).sum() for own in spans])


def figures(corpus, arguments, scratch):
    uems = spkplug.read_uem(corpus / "labelled.uem") if (corpus / "labelled.uem").exists() else {}
    options = {f"extractor.{name}": value for name, value in (each.split("=") for each in arguments.set)}
    errors, counts = Errors(), []
    for path in filter(is_media, files_under(corpus / "episodes")):
        reference, uem = spkplug.read(path.with_suffix(".rttm")), uems.get(path.stem)
        if arguments.telephone:
            (scratch / "call.wav").write_bytes(wav_bytes(telephone(spkplug.Audio(path).samples())))
        media = scratch / "call.wav" if arguments.telephone else path
        result = spkplug.run(media, speakers=arguments.speakers, options=options)
        errors += identification_errors(reference, result, uem=uem, collar=COLLAR)
        people, found = talk_times(reference, uem), (talk_times(result, uem) > COLLAR).sum()
        counts.append((people >= MINOR_SECONDS).sum() <= found <= (people > 0).sum())
    rates, wrong = errors.rates(), 100 * errors.mapped_confusion / (errors.speech - errors.miss)
    return rates["der"], rates["miss"], wrong, 100 * np.mean(counts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--telephone", action="store_true")
    parser.add_argument("--speakers")
    parser.add_argument("--set", action="append", default=[], help="an option of the extractor")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = {corpus.name: figures(corpus, arguments, Path(scratch)) for corpus in arguments.corpora}
    for name, row in (rows | {"mean": np.mean(list(rows.values()), axis=0)}).items():
        print("{}: der {:.1f}, miss {:.1f}, wrong {:.1f}, right count {:.0f}".format(name, *row))


if __name__ == "__main__":
    main()
