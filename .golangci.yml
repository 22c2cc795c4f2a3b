version: "2"
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    # The arrows of docs/architecture.md. Tests may import anything.
    depguard:
      rules:
        contract:
          files: ["${base-path}/reranker/**", "!$test"]
          list-mode: lax
          allow: [match2/reranker]
          deny:
            - {pkg: github.com/weaviate, desc: reranker knows nothing of Weaviate}
            - {pkg: github.com/yalue, desc: reranker needs no cgo}
            - {pkg: C$, desc: reranker needs no cgo}
            - {pkg: match2/, desc: everything else depends on reranker}
        query-path:
          files:
            - ${base-path}/module/**
            - ${base-path}/onnx/**
            - ${base-path}/schema/**
            - ${base-path}/internal/bundle/**
            - ${base-path}/internal/config/**
            - ${base-path}/internal/document/**
            - ${base-path}/internal/serving/**
            - ${base-path}/internal/sweep/**
            - "!$test"
          deny:
            - {pkg: match2/internal/weaviate, desc: a query's path does not call Weaviate from outside}
            - {pkg: match2/internal/dataset, desc: a query's path reads no files of users}
            - {pkg: match2/internal/eval, desc: a query's path measures nothing}
            - {pkg: match2/internal/training, desc: a query's path trains nothing}
        render:
          files: ["${base-path}/internal/render/**", "!$test"]
          deny:
            - {pkg: match2/, desc: render shows what it is given}
        commands:
          files: ["${base-path}/internal/**", "${base-path}/module/**", "${base-path}/onnx/**", "${base-path}/schema/**", "!$test"]
          deny:
            - {pkg: match2/internal/cli, desc: only cmd/match2 runs commands}
        shipped:
          files: [$all, "!${base-path}/tools/**", "!${base-path}/integration/**", "!$test"]
          deny:
            - {pkg: match2/tools, desc: only make and the tests run tools}
            - {pkg: match2/integration, desc: only tests use the rig}
    errcheck:
      # Messages to a terminal, and closing what was only read or has already failed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      # Messages may start with a name, such as Weaviate.
      checks: [all, -ST1005, -QF1001, -QF1008]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
