FROM python:3.12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
WORKDIR /source
COPY . .
RUN make VENV=/opt/translator INSTALL="'.[postgres,redis]'" /opt/translator/.runtime

FROM python:3.12-slim
COPY --from=build /opt/translator /opt/translator
RUN useradd --create-home --uid 1000 translator && install -d -o translator /data
USER translator
WORKDIR /home/translator
ENV PATH=/opt/translator/bin:$PATH TRANSLATOR_HOME=/data
# Converted models, studies and votes.
VOLUME /data
EXPOSE 7860
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:7860/ready')"]
ENTRYPOINT ["translator"]
CMD ["serve", "--host", "0.0.0.0", "--port", "7860"]
