"""Match a transcript's words and times with a diarization."""
