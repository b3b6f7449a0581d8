FROM python:3.12-slim

ENV PIP_NO_CACHE_DIR=1
COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN cd /source && bash bin/post_compile && rm -r /source
RUN useradd --create-home dejabug && install -d -m 700 -o dejabug /state /config

USER dejabug
ENV DEJABUG_HOME=/state DEJABUG_CONFIG=/config/config.yaml HF_HOME=/state/huggingface
VOLUME /state /config
EXPOSE 8000
ENTRYPOINT ["dejabug"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
