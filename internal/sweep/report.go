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

// FullAdvice says what to do about a store that is full.
const FullAdvice = "raise MATCH2_STORE_SIZE (if that is 0, MATCH2_CACHE_SIZE), " +
	"free its disk if that is over MATCH2_STORE_DISK_PERCENT full, or add a replica"

// Answer describes a collection, and starts a sweep if the request asks for one.
func (s *Sweeper) Answer(request reranker.SweepRequest) reranker.SweepReport {
	// In this order, the sweep that is woken has a higher number than the report's.
	report := s.report(request.Collection, request.Tenants...)
	if request.Now {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
	return report
}

func (s *Sweeper) report(collection string, tenants ...string) reranker.SweepReport {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	report := reranker.SweepReport{Started: s.started, Compared: s.compared, Scorers: []reranker.SweepStatus{}}
	if s.failure != nil {
		report.Error = s.failure.Error()
	}
	at := slices.IndexFunc(s.collections, func(c Collection) bool { return c.Name == collection })
	if at < 0 {
		return report
	}
	report.Settings = s.collections[at].Settings
	unwanted := func(tenant string) bool { return len(tenants) > 0 && !slices.Contains(tenants, tenant) }
	active := slices.DeleteFunc(slices.Clone(s.collections[at].Active), unwanted)
	report.Active = len(active)
	report.Inactive = len(slices.DeleteFunc(slices.Clone(s.collections[at].Inactive), unwanted))
	for i, scorer := range s.config.Scorers {
		status := reranker.SweepStatus{Replica: scorer.Address}
		if problem := s.collections[at].Problem; problem != nil {
			status.Error = problem.Error()
		} else if len(active) == 0 {
			status.Swept = s.listed // There is nothing to read, which must not look like a sweep that has stalled.
		}
		for n, tenant := range active {
			share := s.shares[reranker.Scope{Source: s.source, Collection: collection, Tenant: tenant}][i]
			status.Candidates += share.Candidates
			status.Encoded += share.Encoded
			status.Full = status.Full || share.Full && share.missing() > 0
			status.Error = cmp.Or(share.Error, status.Error)
			if n == 0 || share.Swept.Before(status.Swept) {
				status.Swept = share.Swept
			}
		}
		report.Scorers = append(report.Scorers, status)
	}
	return report
}

func (s *Sweeper) eachStatus(visit func(collection string, status reranker.SweepStatus)) {
	var collections []Collection
	s.update(func() { collections = s.collections })
	for _, collection := range collections {
		for _, status := range s.report(collection.Name).Scorers {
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
	warnOnce("the sweep cannot list the collections", s.report("").Error)
	s.eachStatus(func(collection string, status reranker.SweepStatus) {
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
		"Start of the last complete sweep, by collection and replica; else 0.", labels, nil)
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
	s.eachStatus(func(collection string, status reranker.SweepStatus) {
		gauge(candidatesMetric, float64(status.Candidates), collection, status.Replica)
		gauge(encodedMetric, float64(status.Encoded), collection, status.Replica)
		gauge(sweptMetric, float64(max(0, status.Swept.Unix())), collection, status.Replica)
	})
	var cost time.Duration
	s.update(func() { cost = s.costs[len(s.costs)-1] })
	gauge(secondsMetric, cost.Seconds())
}
