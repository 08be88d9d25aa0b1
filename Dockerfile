FROM python:3.11-slim-trixie AS light
# pg_dump, for backups. It must be no older than the server, and this release of Debian has 17.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*
ENV EVGRADE_HOME=/var/lib/evgrade PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1
RUN useradd --uid 10001 --create-home --home-dir /var/lib/evgrade evgrade
COPY . /opt/evgrade
RUN pip install /opt/evgrade
USER evgrade
WORKDIR /var/lib/evgrade
CMD ["evgrade", "worker"]

FROM light AS torch
USER root
RUN pip install '/opt/evgrade[transformer]'
USER evgrade

# The last stage is what a plain `docker build` gives.
FROM light
