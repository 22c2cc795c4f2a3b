# One set of flags for every build, so that they all share Go's build cache.
export GOFLAGS := -trimpath -buildvcs=false
export ORT_DISABLE_TELEMETRY := 1

GOLANGCI_LINT := .build/golangci-lint-v2.15.0
GOTESTSUM := .build/gotestsum-v1.13.0
UV_VERSION := 0.13.15
VENV := .venv/.installed
# gotestsum lists what was skipped. -count=1 because Go's cache cannot see the programs that tests run.
GO_TEST := $(GOTESTSUM) --format-hide-empty-pkg -- -race -count=1 -timeout 40m

.PHONY: build demo fetch fetch-cuda test test-cluster lint bench soak trainer train clean FORCE

build: bin/match2 bin/weaviate

bin/match2: FORCE
	go build -ldflags=-w -o $@ ./cmd/match2

bin/weaviate: FORCE
	@test -e $@ || echo "Building Weaviate; the first time takes about ten minutes on two cores."
	go run ./cmd/build-weaviate -o $@

# Without cgo: scores only through MATCH2_URL.
bin/weaviate-remote: FORCE
	CGO_ENABLED=0 go run ./cmd/build-weaviate -work .build/weaviate-remote -o $@

.build/weaviate-stock: FORCE
	go build -ldflags=-w -o $@ github.com/weaviate/weaviate/cmd/weaviate-server

fetch: bin/match2
	bin/match2 fetch

fetch-cuda: bin/match2
	bin/match2 fetch --cuda

# DATA=folder takes a Stack Exchange dump, KEEP=1 leaves Weaviate up, and PORT chooses its port.
demo: fetch bin/weaviate
	bin/match2 demo --report .build/demo-report.html $(if $(DATA),--data "$(DATA)") $(if $(filter-out 0,$(KEEP)),--keep) $(if $(PORT),--port "$(PORT)")

test: fetch bin/weaviate .build/weaviate-stock $(VENV) $(GOTESTSUM)
	$(GO_TEST) $$(go list ./... | grep -v /integration/cluster)
	cd train && OMP_NUM_THREADS=1 ../.venv/bin/pytest -q -rs

test-cluster: fetch bin/weaviate bin/weaviate-remote $(GOTESTSUM)
	$(GO_TEST) ./integration/cluster

lint: $(GOLANGCI_LINT) $(VENV)
	$(GOLANGCI_LINT) run
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	cd train && ../.venv/bin/mypy

bench: fetch
	go test -run '^$$' -bench Speed -benchtime 1x -v ./onnx

soak: fetch
	go test -run '^$$' -bench Soak -benchtime 1x -timeout 30m -v ./integration/cluster

trainer: $(VENV)

train: $(VENV)
	@test -n "$(DATA)" || { echo "Name the question sets: make train DATA=folder (see docs/training.md)" >&2; exit 2; }
	.venv/bin/match2-train default "$(DATA)" --out models/match2

$(VENV): train/pyproject.toml train/constraints.txt
	python3 -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)
	.venv/bin/uv pip install --quiet --python .venv --constraints train/constraints.txt --editable 'train[dev]'
	touch $@

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/.build" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(subst .build/golangci-lint-,,$@)
	mv .build/golangci-lint $@

$(GOTESTSUM):
	GOBIN="$(CURDIR)/.build" go install gotest.tools/gotestsum@$(subst .build/gotestsum-,,$@)
	mv .build/gotestsum $@

clean:
	rm -rf bin .build .venv
