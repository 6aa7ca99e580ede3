"""The page of `onoma view`. The server reads a run and saves decisions; the page draws and filters."""
