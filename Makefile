PYTHON ?= python3
VENV ?= .venv

# With a ROS 2 sourced, use its rclpy and keep the NumPy that its cv_bridge was built for.
# Otherwise take rclpy from PyPI.
ifeq ($(shell $(PYTHON) -c "import rclpy" 2>/dev/null && echo found),found)
  VENV_FLAGS := --system-site-packages
  PACKAGES := ".[bags,demo,test]" "numpy==$(shell $(PYTHON) -c 'import numpy; print(numpy.__version__)')"
  READY := $(VENV)/ready-sourced
else
  PACKAGES := ".[bags,demo,test,ros]"
  READY := $(VENV)/ready-wheels
endif

# Exported, so that the shell takes a file's name as text.
override INPUT := $(value INPUT)
export INPUT

.PHONY: setup demo test benchmark-accuracy benchmark-speed

setup: $(READY)

$(READY): setup.py
	$(PYTHON) -m venv --clear $(VENV_FLAGS) $(VENV)
	touch $(VENV)/COLCON_IGNORE
	$(VENV)/bin/python -m pip install --quiet --editable $(PACKAGES) $(PINS)
	touch $@

demo: setup
	@$(VENV)/bin/terrain-eye-tracker demo $${INPUT:+--input="$$INPUT"}

test: setup
	$(VENV)/bin/python -m pytest $(TESTS)

# Without its own dependencies, which would bring a second OpenCV.
$(VENV)/ready-mediapipe: $(READY)
	$(VENV)/bin/python -m pip install --quiet absl-py attrs flatbuffers matplotlib "protobuf<5"
	$(VENV)/bin/python -m pip install --quiet --no-deps mediapipe==0.10.14
	touch $@

benchmark-accuracy benchmark-speed: benchmark-%: $(VENV)/ready-mediapipe
	$(VENV)/bin/python -m benchmarks.$*
