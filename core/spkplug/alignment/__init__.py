"""Match a transcript's words and times with the voices that were heard."""
