# One image for every service. From the repository's root:
#   docker build --file deploy/Dockerfile --tag ibid .

FROM python:3.11-slim-bookworm AS base
# The local models are kept in the cache folder, so that is part of the image.
ENV PATH=/opt/ibid/venv/bin:$PATH XDG_CACHE_HOME=/opt/ibid/cache


FROM base AS build
ENV UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never UV_COMPILE_BYTECODE=1 VIRTUAL_ENV=/opt/ibid/venv
# The wheel's build hook fetches Node.js to build the web app, and newer ones link to libatomic.
RUN apt-get update && apt-get install --yes --no-install-recommends libatomic1
RUN pip install --no-cache-dir uv && python -m venv --without-pip /opt/ibid/venv
WORKDIR /src
COPY pyproject.toml constraints.txt ./
RUN uv pip install --requirements pyproject.toml --extra sentry --constraints constraints.txt
COPY . .
RUN uv pip install --no-deps .
# onnx writes weights that only their owner can read.
RUN python -c "from ibid.local_models import MODELS, fetch; [fetch(name) for name in MODELS]" \
    && chmod -R a+rX /opt/ibid/cache


FROM base
# Debian's names for tesseract's languages, for IBID_OCR_LANGUAGES: "eng deu chi-sim".
ARG OCR_LANGUAGES=eng
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        tini fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
        tesseract-ocr $(printf 'tesseract-ocr-%s ' $OCR_LANGUAGES) \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp ibid \
    && install --directory --owner ibid --group ibid --mode 700 /data
COPY --from=build /opt/ibid /opt/ibid
COPY deploy/probe.py /opt/ibid/probe.py
ENV IBID_HOME=/data PYTHONUNBUFFERED=1
# An ibid.toml that is mounted here is read.
WORKDIR /etc/ibid
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8000 50051
# tini reaps the tesseract processes that a killed file reader leaves behind.
ENTRYPOINT ["tini", "--", "ibid"]
CMD ["serve", "--host=0.0.0.0"]
