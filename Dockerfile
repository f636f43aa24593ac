FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1
WORKDIR /srv/svdlab

COPY requirements.txt ./
RUN pip install --requirement requirements.txt

COPY . ./
RUN pip install --no-deps . && useradd --create-home --uid 10001 svdlab
USER 10001
WORKDIR /home/svdlab

EXPOSE 8501
HEALTHCHECK --start-period=20s CMD ["python", "-c", "import os, urllib.request as web; web.urlopen('/'.join(filter(None, ['http://127.0.0.1:8501', os.environ.get('STREAMLIT_SERVER_BASE_URL_PATH', '').strip('/'), '_stcore/health'])), timeout=5)"]
CMD ["svdlab", "serve", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
