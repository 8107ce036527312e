"""One module for each stage that `spkplug_run.pipeline` lists."""
