"""The errors that end a run. Each message names the cause and the fix."""


class OnomaError(Exception):
    """Base of every error that Onoma raises on purpose."""


class InputError(OnomaError, ValueError):
    """A file, label set or setting cannot be used as given."""


class BackendError(OnomaError):
    """No request to this backend can succeed: a bad key, an empty quota, an unknown model."""


class StorageError(OnomaError):
    """The cache or the run folder cannot be read or written: a full disk, a damaged file."""


class CacheMissError(OnomaError):
    """An offline run needs an answer that the cache does not hold."""


class LimitReachedError(OnomaError):
    """The next request would pass `max_tokens` or `max_cost`. Running again resumes."""
