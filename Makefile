# One set of flags for every build, so that they all share Go's build cache.
export GOFLAGS := -trimpath -buildvcs=false
export ORT_DISABLE_TELEMETRY := 1

GOLANGCI_LINT := .build/golangci-lint-v2.15.0
GOTESTSUM := .build/gotestsum-v1.13.0
UV_VERSION := 0.13.15
VENV := .venv/.installed
# gotestsum lists what was skipped. -count=1 because Go's cache cannot see the programs that tests run.
GO_TEST := $(GOTESTSUM) --format-hide-empty-pkg -- -race -count=1 -timeout 40m

# make build WEAVIATE=v1.38.14 builds the module into that release. It is set here so that the environment does not count.
WEAVIATE :=
BUILD_WEAVIATE = go run ./tools/cmd/build-weaviate -release "$(WEAVIATE)"
# Those that test-releases tries.
RELEASES := v1.37.17 v1.38.14 v1.39.3
# Together these pass through every line that is inserted for a query, a collection's settings, a port or a dictionary.
CORE_TESTS := EverySearch|HybridSubSearch|GroupsAreOrdered|Variables|AfterTheProperty|Excluded|Generate|Editing|SharedAnswers|MustBeAllowed|WrongSettings|EveryPort|NamesTheRelease|EveryDictionary

# Docker counts only if its daemon answers.
ENGINE ?= $(shell docker info >/dev/null 2>&1 && echo docker || command -v podman || command -v buildah)
TAG := local
# For Podman and buildah: keep the health checks, which the OCI format drops, and share stages between the images.
IMAGE_BUILD = BUILDAH_FORMAT=docker BUILDAH_LAYERS=true $(ENGINE) build -f docker/Dockerfile \
	--build-arg WEAVIATE=$(WEAVIATE) $(IMAGE_FLAGS)
# What test-kubernetes gives to helm template, and where kubeconform finds its schemas.
CHART := weaviate/weaviate --version 17.8.3
SCHEMAS := default https://raw.githubusercontent.com/datreeio/CRDs-catalog/main/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json

PREFIX ?= $(HOME)/.local
DIST ?= dist
CUDA :=
# Not every shell expands ~ in make's arguments.
from_home = $(patsubst ~/%,$(HOME)/%,$(patsubst ~,$(HOME),$(1)))
override DIST := $(call from_home,$(DIST))
PREFIX_SCRIPT = PREFIX="$(call from_home,$(PREFIX))" DESTDIR="$(call from_home,$(DESTDIR))" scripts/prefix.sh
# The folder that dist packs and install copies.
STAGE := .build/stage/match2
# All that pip needs, since whoever has only the archive has no git URL.
TRAINER_SOURCE := train/pyproject.toml train/LICENSE train/match2_train
# The manual links to these.
IMPORT_RULES := internal/dataset/archive/exports.yaml internal/dataset/archive/marks.yaml
RUNTIME := go run ./tools/cmd/runtime -o $(STAGE)
WITH_CUDA = $(filter-out 0,$(CUDA))
RELEASE = match2-$(lastword $(shell bin/match2 --version))-$(shell go env GOOS)-$(shell go env GOARCH)$(if $(WITH_CUDA),-cuda)
# tar run by root restores owners, so the archive must not name the user who built it.
TAR_AS_ROOT = $(if $(findstring GNU,$(shell tar --version)),--owner=0 --group=0,--uid 0 --gid 0) --numeric-owner
SHA256SUM = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: build demo example fetch fetch-cuda fetch-multilingual dist install licences uninstall check test test-cluster test-releases fuzz lint quality bench soak trainer train joint clean FORCE
.PHONY: images test-images test-kubernetes
.PHONY: check-go check-cgo check-python check-demo check-dist check-install stage
# The checks must end before a build starts. Go uses every core by itself.
.NOTPARALLEL:

build: bin/match2 bin/weaviate

# CGO_ENABLED=0 asks for programs that do not score, and need no compiler.
CHECK_TOOLS := $(if $(filter 0,$(CGO_ENABLED)),check-go,check-cgo)

bin/match2: FORCE | $(CHECK_TOOLS)
	go build -ldflags=-w -o $@ ./cmd/match2

bin/weaviate: FORCE | $(CHECK_TOOLS)
	@scripts/require.sh modules github.com/weaviate/weaviate/cmd/weaviate-server
	@test -e $@ || echo "Building Weaviate; the first time takes about ten minutes on two cores."
	$(BUILD_WEAVIATE) -o $@

# Without cgo: scores only through MATCH2_URL.
bin/weaviate-remote: FORCE | check-go
	CGO_ENABLED=0 $(BUILD_WEAVIATE) -work .build/weaviate-remote -o $@

.build/weaviate-stock: FORCE | check-go
	go build -ldflags=-w -o $@ github.com/weaviate/weaviate/cmd/weaviate-server

fetch: bin/match2
	bin/match2 fetch

fetch-cuda: bin/match2
	bin/match2 fetch --cuda

# The tests need this one of the models that are fetched on request.
fetch-multilingual: fetch
	bin/match2 fetch match2-multilingual

# DATA=folder takes a Stack Exchange dump, KEEP=1 leaves Weaviate up, and PORT chooses its port.
demo: check-demo fetch bin/weaviate
	bin/match2 demo --report .build/demo-report.html $(if $(DATA),--data "$(DATA)") $(if $(filter-out 0,$(KEEP)),--keep) $(if $(PORT),--port "$(PORT)")

example: check-demo fetch bin/weaviate
	examples/helpdesk/run $(ARGS)

# CUDA=1 adds ONNX Runtime's GPU build.
dist: check-dist stage
	mv $(STAGE) .build/stage/$(RELEASE)
	mkdir -p "$(DIST)"
	tar -czf "$(DIST)/.partial" $(TAR_AS_ROOT) -C .build/stage $(RELEASE) || { rm -f "$(DIST)/.partial"; exit 1; }
	cd "$(DIST)" && mv .partial $(RELEASE).tar.gz && $(SHA256SUM) $(RELEASE).tar.gz >$(RELEASE).tar.gz.sha256
	@rm -rf .build/stage; echo "Wrote $(DIST)/$(RELEASE).tar.gz and its .sha256"

install: check-install stage
	@$(PREFIX_SCRIPT) install $(STAGE)
	@rm -rf .build/stage

uninstall:
	@$(PREFIX_SCRIPT) uninstall

# check-dist or check-install has put ONNX Runtime there. Modes are set because a checkout may be private.
stage: build
	install -d $(STAGE)
	install bin/match2 bin/weaviate $(STAGE)
	tar -cf - --exclude __pycache__ LICENSE *.md docs examples $(TRAINER_SOURCE) $(IMPORT_RULES) | tar -xf - -C $(STAGE)
	go run ./tools/cmd/licences -o $(STAGE) bin/match2 bin/weaviate
	chmod -R u=rwX,go=rX $(STAGE)

# For the container images: the licences of all that PROGRAM links. They take ONNX Runtime from match2's stage.
PROGRAM := bin/match2
licences: check-go
	go run ./tools/cmd/licences -o .build/licences "$(PROGRAM)"
	install -m 644 LICENSE THIRD_PARTY_NOTICES.md .build/licences
	$(if $(filter %/match2,$(PROGRAM)),go run ./tools/cmd/runtime -o .build/licences notices)

# IMAGE_FLAGS go to each build, such as IMAGE_FLAGS="--build-arg MODELS=match2-multilingual".
images:
	@command -v "$(firstword $(ENGINE))" >/dev/null || { echo "match2: install Docker, Podman or buildah, and start Docker's daemon" >&2; exit 1; }
	$(IMAGE_BUILD) --target match2 -t match2:$(TAG) .
	$(IMAGE_BUILD) --target weaviate -t match2-weaviate:$(TAG) .
	$(IMAGE_BUILD) --target weaviate-remote -t match2-weaviate-remote:$(TAG) .

# The quick part of lint and test: no Weaviate process, no question sets, no training and no race detector.
check: lint fetch-multilingual $(GOTESTSUM)
	$(GOTESTSUM) --format-hide-empty-pkg --hide-summary skipped -- -short -vet=off $$(go list ./... | grep -v -e /integration/ -e /tools/bench) \
		./integration/contract ./integration/compatibility
	cd train && OMP_NUM_THREADS=1 ../.venv/bin/pytest -q -m 'not slow'

# The longest package goes first, so that it does not run alone at the end.
test: check-python fetch-multilingual bin/weaviate .build/weaviate-stock $(VENV) $(GOTESTSUM)
	$(GO_TEST) ./onnx/internal/tokenizer $$(go list ./... | grep -v /integration/cluster)
	cd train && OMP_NUM_THREADS=1 ../.venv/bin/pytest -q -rs

test-cluster: fetch bin/weaviate bin/weaviate-remote $(GOTESTSUM)
	$(GO_TEST) ./integration/cluster

# Slow, and so no part of CI: builds the module into each release, and runs the core query tests on it.
test-releases: $(addprefix test-release-,$(RELEASES))

test-release-%: fetch
	go run ./tools/cmd/build-weaviate -release $* -work .build/releases/$* -o .build/releases/$*/weaviate
	MATCH2_TEST_WEAVIATE=.build/releases/$*/weaviate go test -vet=off -count=1 -timeout 40m -v -run '$(CORE_TESTS)' ./integration/rerank

# These two need more tools, and so are no part of CI: see docs/containers.md.
test-images: override ENGINE := buildah
test-images: override TAG := local
test-images: images .build/weaviate-stock
	MATCH2_TEST_IMAGES=1 go test -vet=off -count=1 -timeout 40m -v -exec 'unshare --net' ./docker

test-kubernetes: check-go
	MATCH2_TEST_CHART='$(CHART)' MATCH2_TEST_SCHEMAS='$(SCHEMAS)' go test -vet=off -count=1 -v ./docker/kubernetes

# FOR=5m says how long, here for each parser and in soak for all.
fuzz: check-cgo
	grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' internal | while IFS=' ' read -r file name; do \
		go test -vet=off -run '^$$' -fuzz "^$$name\$$" -fuzztime $(or $(FOR),45s) -fuzzminimizetime 1s $(ARGS) "./$${file%/*}" || exit; done

lint: $(GOLANGCI_LINT) $(VENV)
	$(GOLANGCI_LINT) run
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	cd train && ../.venv/bin/mypy

# ARGS are each program's own flags.
quality: bin/match2 $(VENV)
	.venv/bin/python -m match2_train.quality "$(or $(DATA),$(MATCH2_TEST_DATA),data)" $(ARGS)

# BENCH=Titles chooses benchmarks, as go test's -bench does.
bench: check-python fetch bin/weaviate $(VENV)
	@test -d "$(or $(MATCH2_TEST_DATA),data)" || { echo "Set MATCH2_TEST_DATA to the question sets (see docs/training.md)" >&2; exit 2; }
	go test ./tools/bench -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 0 $(ARGS)

soak: fetch
	go test -run '^$$' -bench Soak -benchtime 1x -timeout 0 -v ./integration/cluster -soak-time $(or $(FOR),10m)

trainer: $(VENV)

# MODEL=match2-multilingual or match2-large trains that one.
train: $(VENV)
	@test -n "$(DATA)" || { echo "Name the question sets: make train DATA=folder (see docs/training.md)" >&2; exit 2; }
	.venv/bin/match2-train default "$(DATA)" $(if $(MODEL),--model "$(MODEL)" --out "models/$(MODEL)",--out models/match2 --baselines models)

joint: $(VENV) bin/match2
	@test -n "$(DATA)" || { echo "Name the question sets: make joint DATA=folder (see docs/joint.md)" >&2; exit 2; }
	.venv/bin/match2-train joint "$(DATA)" $(ARGS)
	bin/match2 fetch

$(VENV): train/pyproject.toml train/constraints.txt | check-python
	scripts/install-trainer.sh $(UV_VERSION)
	touch $@

$(GOLANGCI_LINT): | check-go
	GOBIN="$(CURDIR)/.build" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst .build/golangci-lint-,,$@)
	mv .build/golangci-lint $@

$(GOTESTSUM): | check-go
	GOBIN="$(CURDIR)/.build" go install gotest.tools/gotestsum@$(subst .build/gotestsum-,,$@)
	mv .build/gotestsum $@

check-go:
	@scripts/require.sh go
	@scripts/require.sh modules ./cmd/match2

check-cgo: check-go
	@scripts/require.sh cgo

check-python:
	@test -e $(VENV) || scripts/require.sh python

check-demo: check-cgo
	@test -z "$(DATA)" || test -e "$(DATA)" || { echo "match2: there is no $(DATA); set DATA to a Stack Exchange dump" >&2; exit 1; }

check-dist: check-cgo
	@scripts/require.sh writable DIST "$(DIST)"
	@rm -rf .build/stage
	@$(RUNTIME) library notices $(if $(WITH_CUDA),cuda)

# A library that was copied in by hand, without its notices, is enough for one's own machine.
check-install: check-cgo
	@$(PREFIX_SCRIPT) check
	@rm -rf .build/stage
ifeq ($(MATCH2_ONNXRUNTIME),)
	@$(RUNTIME) library
	@$(RUNTIME) notices || echo "Going on without ONNX Runtime's notices."
endif

clean:
	rm -rf bin dist .build .venv
