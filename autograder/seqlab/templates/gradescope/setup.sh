#!/usr/bin/env bash
# Builds a Python {{ python }} environment of its own. Gradescope's harness needs the system's python3 left as it is.
set -euo pipefail
root=${SEQLAB_ROOT:-/autograder}
cd "$root/source"

if ! python3 -m pip --version || ! ldconfig -p | grep libseccomp.so.2; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip libseccomp2
fi

# uv takes a Python that is installed, or downloads one.
python3 -m pip install --no-cache-dir --target "$root/uv" uv
UV_PYTHON_INSTALL_DIR="$root/python" "$root/uv/bin/uv" venv --no-cache --seed --python {{ python }} "$root/venv"
rm -r "${root:?}/uv"

python=$root/venv/bin/python
{% if torch %}
# The usual build of torch brings gigabytes of GPU libraries.
"$python" -m pip install --no-cache-dir --index-url "${SEQLAB_TORCH_INDEX:-https://download.pytorch.org/whl/cpu}" \
    --no-deps "{{ torch }}"
{% endif %}
"$python" -m pip install --no-cache-dir -r requirements.txt
"$python" -m compileall -q tool
PYTHONPATH=tool "$python" -c "import seqlab.platforms.gradescope.run"
chmod 700 "$root/source"
