"""What makes the library a Kedro project: its context, datasets and hooks."""
