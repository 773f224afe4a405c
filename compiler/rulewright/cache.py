"""What is kept between runs, in the user's cache folder. It only ever saves time, so any fault in it is a miss."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("RULEWRIGHT_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("rulewright", appauthor=False)
