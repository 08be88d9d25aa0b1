FROM python:3.11-slim-bookworm AS light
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
