FROM python:3.11-slim

# The CPU build of torch is some gigabytes smaller. The GPU worker is built with PyPI's.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY requirements.lock /
RUN pip install --no-cache-dir --no-deps ${TORCH_INDEX:+--index-url $TORCH_INDEX} \
    --constraint /requirements.lock torch
RUN --mount=target=/source pip install --no-cache-dir --constraint /requirements.lock /source

RUN useradd --create-home --uid 10001 lexigraph
USER lexigraph
WORKDIR /home/lexigraph
ENV LEXIGRAPH_HOME=/home/lexigraph/data
# Compiled kernels and downloaded encoders. Containers may share this folder, but not their homes.
ENV NUMBA_CACHE_DIR=/home/lexigraph/cache/kernels HF_HOME=/home/lexigraph/cache/huggingface
RUN mkdir -m 700 data cache

EXPOSE 8000
CMD ["lexigraph", "serve", "--host", "0.0.0.0"]
