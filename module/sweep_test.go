package module

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/weaviate/weaviate/entities/models"

	"match2/module/hook"
	"match2/reranker"
)

// changingLeader leaves its first question unanswered, as a leader that has died does.
type changingLeader struct {
	asked chan struct{}
	ended chan struct{}
}

func (changingLeader) Ready() bool { return true }

func (l changingLeader) QuerySchema() (models.Schema, error) {
	select {
	case l.asked <- struct{}{}:
		<-l.ended
	default:
	}
	return models.Schema{}, nil
}

func (changingLeader) QueryTenants(string, []string) ([]*models.Tenant, uint64, error) {
	return nil, 0, nil
}

func TestTheSweepOutlivesALeaderThatNeverAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, leader := newNode(t, nil), changingLeader{make(chan struct{}, 1), make(chan struct{})}
		defer close(leader.ended)
		n.host = func() hook.Host { return hook.Host{Cluster: leader} }
		n.Start(nil)
		time.Sleep(sweepStepTimeout + time.Second)
		assert.NotEmpty(t, n.sweeper.Answer(reranker.SweepRequest{}).Error)
		time.Sleep(10 * time.Second)
		assert.Empty(t, n.sweeper.Answer(reranker.SweepRequest{}).Error)
	})
}
