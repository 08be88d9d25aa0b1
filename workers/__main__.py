"""Celery's command with the app already imported, since `-A` looks in the working folder first."""

from celery.__main__ import main

if __name__ == "__main__":
    main()
