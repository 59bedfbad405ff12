# The server, for a private network: see docs/server.md. Once built, it needs no network.

FROM python:3.14-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm
COPY . /source
RUN python3 -m venv /opt/edgeveil && /opt/edgeveil/bin/pip install --no-cache-dir "/source[formats]"
ENV EDGEVEIL_CACHE=/opt/edgeveil/cache
RUN cd / && /opt/edgeveil/bin/python -c "import edge; edge.Classifier()"

FROM python:3.14-slim-bookworm
COPY --from=build /opt/edgeveil /opt/edgeveil
ENV PATH=/opt/edgeveil/bin:/usr/local/bin:/usr/bin:/bin
ENV EDGEVEIL_CACHE=/opt/edgeveil/cache EDGEVEIL_HOST=0.0.0.0 EDGEVEIL_BEHIND_PROXY=true
USER 10001:10001
EXPOSE 8477
HEALTHCHECK CMD ["python", "-I", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8477/healthz')"]
ENTRYPOINT ["edge-serve"]
