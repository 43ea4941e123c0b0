# The targets for working on rgbd2ply. The Makefile includes this file.
#   RGBD2PLY_DATA=FOLDER    real recordings; without them their tests are reported as skipped
#   RGBD2PLY_DEVICE=gpu     the device under test (default auto)
#   PYTEST_FLAGS='-k mesh'  passed on to pytest
#   SHORT=1                 `check` takes a sample of its cases

.PHONY: test quick test-programs check check-address check-thread check-kernels fuzz \
	slurm-test compare bench lint lint-style lint-kernels lint-warnings lint-tidy

PACKAGES_suite := libcmocka-dev python3-pytest python3-pytest-xdist python3-numpy python3-opencv \
	python3-venv python3-h5py ffmpeg
PACKAGES_peers := python3-open3d pcl-tools
PACKAGES_test := $(PACKAGES_suite) $(PACKAGES_peers) python3-pil meshlab xvfb xauth \
	assimp-utils blender mkvtoolnix libusb-1.0-0 libgl1-mesa-dri mesa-opencl-icd parallel groff-base git
PACKAGES_lint := clang clang-format clang-tidy shellcheck mypy python3-venv python3-numpy \
	libcmocka-dev groff-base
PACKAGES_quick := $(PACKAGES_suite)
PACKAGES_check := $(PACKAGES_suite) oclgrind
# Debian 13 has no Oclgrind. Its tests are then reported as skipped.
OPTIONAL_PACKAGES := oclgrind
PACKAGES_fuzz := $(PACKAGES_suite) clang libclang-rt-dev
PACKAGES_slurm-test := slurmctld slurmd slurm-client munge
PACKAGES_compare := $(PACKAGES_suite)
PACKAGES_bench := $(PACKAGES_peers) $(PACKAGES_suite) time meshlab xvfb xauth libgl1-mesa-dri

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))
# Debian's Python, and beside its packages those that write bags.
WRITERS := build/writers/ready
TEST_PYTHON := build/writers/bin/python
PYTEST = OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 RGBD2PLY_BUILD=$(BUILD) \
	$(TEST_PYTHON) -m pytest tests -q -rs $(PYTEST_FLAGS)
# One more than there are cores, as some tests wait.
WORKERS ?= -n $(shell expr $$(nproc) + 1)

$(BUILD)/tests/unit/kernel_sources.c: $(wildcard tests/unit/*.cl)

$(UNIT_TESTS): %: %.o $(BUILD)/tests/unit/fixture.o $(BUILD)/tests/unit/kernel_sources.o \
		$(SOURCES:%.c=$(BUILD)/%.o)
	$(call BRIEFLY,LD $@) $(COMPILE) $(LDFLAGS) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/faults.so: tests/faults.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(call BRIEFLY,CC $<) $(CC) $(LANGUAGE) $(WARNINGS) -O1 -shared -fPIC -o $@ $< -ldl

test-programs: $(BINARY) $(UNIT_TESTS) $(BUILD)/faults.so

MESHLAB := build/meshlab/bin/pymeshlab-installed

$(MESHLAB): | $(AFTER_SETUP)
	$(PYTHON) -m venv build/meshlab && build/meshlab/bin/pip install -q pymeshlab==2025.7.post1
	touch $@

$(WRITERS): | $(AFTER_SETUP)
	$(PYTHON) -m venv --system-site-packages $(@D)
	$(@D)/bin/pip install -q rosbags==0.11.9 mcap==1.6.0
	touch $@

# RealSense's SDK records a .bag up to 2.57, and a .db3 since.
REALSENSE := build/realsense/2.55.1.6486 build/realsense/2.59.2.11152

$(REALSENSE): | $(WRITERS)
	$(TEST_PYTHON) -m pip install -q --target $@ pyrealsense2==$(@F)

# Only the plain build meets these other programs.
test: test-programs $(WRITERS) $(if $(filter build,$(BUILD)),$(MESHLAB) $(REALSENSE))
	$(PYTEST) $(WORKERS)

quick: test-programs $(WRITERS)
	$(PYTEST) $(WORKERS) --quick

# Sanitised builds have folders of their own. Marks say which tests suit each. Instrumented code
# draws false warnings from gcc, and `lint` looks for the true ones.
ADDRESS_FLAGS := -O1 -g1 -w -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

check: check-address check-thread check-kernels

# Mesa's drivers leak as they load, in a module that is gone before a suppression could name it.
# Static runtimes take a quarter off the time of a small call.
check-address: $(WRITERS)
	mkdir -p $(BUILD)/vendors && cp /etc/OpenCL/vendors/*.icd $(BUILD)/vendors
	rm -f $(BUILD)/vendors/mesa.icd $(BUILD)/vendors/rusticl.icd
	OCL_ICD_VENDORS=$${OCL_ICD_VENDORS:-$(abspath $(BUILD)/vendors)} \
		$(MAKE) test BUILD=$(BUILD)/address CFLAGS='$(ADDRESS_FLAGS)' \
		LDFLAGS='-no-pie -static-libasan -static-libubsan' \
		PYTEST_FLAGS='-m "not plain_build" $(if $(SHORT),--quick)'

check-thread: $(WRITERS)
	$(MAKE) test BUILD=$(BUILD)/thread CFLAGS='-O1 -g1 -fsanitize=thread' \
		PYTEST_FLAGS='-m "threaded and not plain_build"'

check-kernels: $(BINARY) $(BUILD)/faults.so $(WRITERS)
	RGBD2PLY_OCLGRIND=1 $(PYTEST) $(WORKERS) -k 'oclgrind $(if $(SHORT),and not 1-1 and not 5-17)'

FUZZ_SECONDS ?= 180

$(FUZZERS): %: %.o $(patsubst %,$(BUILD)/tests/fuzz/%.o,input check container) $(OBJECTS)
	$(call BRIEFLY,LD $@) $(COMPILE) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

fuzz: $(WRITERS)
	$(MAKE) $(FUZZERS:$(BUILD)/%=$(BUILD)/fuzz/%.run) BUILD=$(BUILD)/fuzz CC=clang \
		CFLAGS='$(ADDRESS_FLAGS) -fsanitize=fuzzer-no-link'

$(BUILD)/tests/fuzz/fuzz_%.run: $(BUILD)/tests/fuzz/fuzz_%
	PYTHONPATH=samples:tests $(TEST_PYTHON) tests/fuzz/corpus.py $* $(BUILD)/corpus/$*
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=$(if $(filter $*,bag db3),65536,8192) -timeout=10 -verbosity=0 \
		-print_final_stats=1 -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$*

slurm-test: $(BINARY)
	tests/slurm.sh $(BINARY)

compare: $(BINARY)
	PYTHONPATH=samples $(PYTHON) tests/compare.py $(COMPARE_FLAGS) $(OLD) $(BINARY)

$(BUILD)/bench-%: $(BUILD)/tests/bench/%.o $(OBJECTS)
	$(call BRIEFLY,LD $@) $(COMPILE) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

# The newest peers, where PyPI can be reached; else the benchmark uses Debian's.
$(BUILD)/peers/ready: | $(AFTER_SETUP)
	$(PYTHON) -m venv $(@D) && $(@D)/bin/pip install -q open3d opencv-python-headless || rm -rf $(@D)
	mkdir -p $(@D) && touch $@

bench: $(BINARY) $(BUILD)/bench-floor $(BUILD)/bench-device $(BUILD)/peers/ready $(WRITERS) \
		$(MESHLAB)
	PYTHONPATH=samples:tests $(TEST_PYTHON) tests/bench/bench.py --build $(BUILD) $(BENCH_FLAGS)

RUFF := $(BUILD)/ruff/bin/ruff
C_FILES = $(wildcard src/*.c src/*/*.c tests/*.c tests/*/*.c)

$(RUFF): | $(AFTER_SETUP)
	$(PYTHON) -m venv $(BUILD)/ruff && $(BUILD)/ruff/bin/pip install -q ruff==0.6.9

# Each kernel file is checked by itself, so that a missing include shows. These stand for the
# options that the host gives.
KERNEL_OPTIONS := -DSAMPLE=uchar -DWHITE=255.0f -DSTORED=ushort -DLABEL=ushort -DVECTOR_WIDTH=4 \
	-DENTRY_WORDS=24 -DPIXEL_GROUP_SIZE=64 -DGROUP_ITEMS=64 -DRECORD_BYTES=31 \
	-DPOSITION_TYPE=1 -DPOSITION_OFFSET=0 -DNORMAL_TYPE=1 -DNORMAL_OFFSET=12 \
	-DCOLOR_TYPE=2 -DCOLOR_OFFSET=24 -DLABEL_TYPE=4 -DLABEL_OFFSET=27 \
	$(patsubst %,-D%=1,ORGANIZED STRIDED STORAGE RGB_NORM) \
	$(patsubst %,-DHAS_%=1,MASK RAYS RANGE STATUSES PLANES LENS COLOR)
CLANG_CL := clang -x cl -cl-std=CL1.2 -Wall -Wno-unused-function -Wno-pragma-once-outside-header \
	-Werror -fsyntax-only -Icl -include common/lanes.cl $(KERNEL_OPTIONS)
KERNEL_FILES := $(filter-out cl/common/%,$(wildcard cl/*/*.cl))
# The host puts a pack input before these.
INPUT_READERS = $(shell grep -l INPUT_PARAMETERS $(filter-out cl/pack/input_% cl/pack/cell.cl,$(KERNEL_FILES)))

lint-kernels: | $(AFTER_SETUP)
	$(call BRIEFLY,CLANG cl) $(CLANG_CL) $(filter-out $(INPUT_READERS) %/input_mesh.cl,$(KERNEL_FILES))
	$(call BRIEFLY,CLANG images) $(CLANG_CL) -DUSE_IMAGES=1 cl/frame/lut.cl cl/frame/register.cl cl/texture/atlas.cl
	$(call BRIEFLY,CLANG lanes) $(CLANG_CL) -DLANES=4 $$(grep -lw Floats cl/frame/*)
	$(call BRIEFLY,CLANG points) $(CLANG_CL) -include pack/input_direct.cl $(INPUT_READERS)
	$(call BRIEFLY,CLANG mesh) $(CLANG_CL) -URECORD_BYTES -include pack/input_mesh.cl cl/pack/groups.cl

# A build whose warnings are errors already need not be made again.
STRICT := $(if $(filter -Werror,$(CFLAGS)),$(BUILD),$(BUILD)/strict)

lint-warnings: | $(AFTER_SETUP)
	$(MAKE) -s test-programs BUILD=$(STRICT) CFLAGS='-O2 -Werror'
	$(call BRIEFLY,CC tests) $(CC) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only \
		$(filter-out tests/unit/%,$(filter tests/%,$(C_FILES)))

lint-tidy: | $(AFTER_SETUP)
	$(call BRIEFLY,TIDY src tests) printf '%s\n' $(C_FILES) | \
		xargs -P $$(nproc) -I FILE clang-tidy --quiet FILE -- $(LANGUAGE)

lint-style: $(RUFF)
	tests/lint_includes.sh
	$(call BRIEFLY,FORMAT src cl tests) clang-format --dry-run -Werror $(C_FILES) \
		$(wildcard src/*/*.h tests/*/*.h tests/*/*.cl cl/*/*)
	$(RUFF) check --no-cache samples tests
	$(RUFF) format --no-cache --check samples tests
	mypy --disallow-untyped-defs --ignore-missing-imports --cache-dir $(BUILD)/mypy \
		samples/*.py tests/bench/*.py
	shellcheck samples/meshlab-stdin samples/*.sh tests/*.sh $(wildcard .ci/run)
	! groff -man -ww -z man/rgbd2ply.1 man/rgbd2ply-formats.5 2>&1 | grep .

lint: lint-style lint-kernels lint-warnings lint-tidy
