FROM python:3.11-slim

# The CPU build of torch is some gigabytes smaller. The GPU worker is built with PyPI's.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir ${TORCH_INDEX:+--index-url $TORCH_INDEX} torch==2.13.0
RUN --mount=target=/source pip install --no-cache-dir /source

RUN useradd --create-home --uid 10001 lexigraph
USER lexigraph
WORKDIR /home/lexigraph
ENV LEXIGRAPH_HOME=/home/lexigraph/data
RUN mkdir -m 700 data

EXPOSE 8000
CMD ["lexigraph", "serve", "--host", "0.0.0.0"]
