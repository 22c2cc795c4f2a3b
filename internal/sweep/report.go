package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"match2/reranker"
)

// Report is what a process says of its sweeps of one collection.
type Report struct {
	Node string `json:"node,omitempty"` // of Weaviate
	// Started counts the sweeps. Compared counts those that have erased what is gone and found what is missing.
	Started  int    `json:"started"`
	Compared int    `json:"compared"`
	Error    string `json:"error,omitempty"` // why the last sweep could not list the collections
	// Scorers is empty if the collection is not followed.
	Scorers  []Status `json:"scorers"`
	Active   int      `json:"active_tenants"` // 1 for a collection without tenants
	Inactive int      `json:"inactive_tenants"`
}

// Status is one scorer's share of a collection's active tenants.
type Status struct {
	Replica    string    `json:"replica,omitempty"` // empty for the process that reports
	Candidates int       `json:"candidates"`
	Encoded    int       `json:"encoded"`
	Swept      time.Time `json:"swept,omitzero"` // every change before this has been seen
	Full       bool      `json:"full,omitempty"` // the rest does not fit
	Error      string    `json:"error,omitempty"`
}

// FullAdvice says what to do about Status.Full.
const FullAdvice = "raise MATCH2_STORE_SIZE (or MATCH2_CACHE_SIZE, if that is 0), free its disk, or add a replica"

// Report describes a collection, or only some of its tenants.
func (s *Sweeper) Report(collection string, tenants ...string) Report {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	report := Report{Started: s.started, Compared: s.compared, Scorers: []Status{}}
	if s.failure != nil {
		report.Error = s.failure.Error()
	}
	at := slices.IndexFunc(s.collections, func(c Collection) bool { return c.Name == collection })
	if at < 0 {
		return report
	}
	unwanted := func(tenant string) bool { return len(tenants) > 0 && !slices.Contains(tenants, tenant) }
	active := slices.DeleteFunc(slices.Clone(s.collections[at].Active), unwanted)
	report.Active, report.Inactive = len(active), len(slices.DeleteFunc(slices.Clone(s.collections[at].Inactive), unwanted))
	for i, scorer := range s.config.Scorers {
		status := Status{Replica: scorer.Address}
		if problem := s.collections[at].Problem; problem != nil {
			status.Error = problem.Error()
		}
		for n, tenant := range active {
			share := s.shares[reranker.Scope{Source: s.config.Name, Collection: collection, Tenant: tenant}][i]
			status.Candidates += share.candidates
			status.Encoded += share.candidates - share.missing
			status.Full = status.Full || share.full && share.missing > 0
			if n == 0 || share.swept.Before(status.Swept) {
				status.Swept = share.swept
			}
			if share.failure != nil {
				status.Error = share.failure.Error()
			}
		}
		report.Scorers = append(report.Scorers, status)
	}
	return report
}

func (s *Sweeper) eachStatus(visit func(collection string, status Status)) {
	var collections []Collection
	s.update(func() { collections = s.collections })
	for _, collection := range collections {
		for _, status := range s.Report(collection.Name).Scorers {
			visit(collection.Name, status)
		}
	}
}

// warnOfNewFaults repeats a failure only if it has ended in between, and never repeats that a store is full.
func (s *Sweeper) warnOfNewFaults() {
	warnOnce := func(subject, cause string) {
		if cause != "" && !s.warned[subject] {
			s.config.Warn(errors.New(subject + ": " + cause))
		}
		s.warned[subject] = cause != ""
	}
	warnOnce("the sweep cannot list the collections", s.Report("").Error)
	s.eachStatus(func(collection string, status Status) {
		scorer := cmp.Or(status.Replica, "this process")
		warnOnce(fmt.Sprintf("the sweep of %s for %s failed", collection, scorer), status.Error)
		if status.Full {
			warnOnce(fmt.Sprintf("%s does not fit in the store of %s", collection, scorer), FullAdvice)
		}
	})
}

var (
	labels           = []string{"collection", "replica"}
	candidatesMetric = prometheus.NewDesc("match2_sweep_candidates",
		"Candidates that the last sweep found, by collection and replica.", labels, nil)
	encodedMetric = prometheus.NewDesc("match2_sweep_encoded_candidates",
		"Those of match2_sweep_candidates that are encoded and stored.", labels, nil)
	sweptMetric = prometheus.NewDesc("match2_sweep_timestamp_seconds",
		"Start of the last complete sweep, by collection and replica; 0 before the first.", labels, nil)
	secondsMetric = prometheus.NewDesc("match2_sweep_seconds",
		"Time that the last sweep took to read and compare all collections.", nil, nil)
)

// Describe implements prometheus.Collector.
func (s *Sweeper) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{candidatesMetric, encodedMetric, sweptMetric, secondsMetric} {
		out <- metric
	}
}

// Collect implements prometheus.Collector.
func (s *Sweeper) Collect(out chan<- prometheus.Metric) {
	gauge := func(metric *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, labels...)
	}
	s.eachStatus(func(collection string, status Status) {
		gauge(candidatesMetric, float64(status.Candidates), collection, status.Replica)
		gauge(encodedMetric, float64(status.Encoded), collection, status.Replica)
		gauge(sweptMetric, float64(max(0, status.Swept.Unix())), collection, status.Replica)
	})
	var cost time.Duration
	s.update(func() {
		if len(s.costs) > 0 {
			cost = s.costs[len(s.costs)-1]
		}
	})
	gauge(secondsMetric, cost.Seconds())
}
