"""The real Celery app, whose pool starts fresh interpreters, as it does on macOS."""

from evgrade.workers import app

app.conf.worker_pool_start_method = "spawn"
