version: "2"
linters:
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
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
