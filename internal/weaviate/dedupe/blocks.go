package dedupe

import "slices"

// byBlock orders the scoring so that all work on one block of candidates comes before the next block.
// A question is sent once for each block that holds some of its candidates.
func byBlock(questions []*node, blockSize int) []task {
	order := neighboursTogether(questions, blockSize)
	blockOf := make(map[*node]int, len(order))
	for i, question := range order {
		blockOf[question] = i / blockSize
	}
	blocks := make([][]task, len(order)/blockSize+1)
	for _, question := range order {
		for _, candidate := range question.unscored {
			tasks := &blocks[blockOf[candidate]]
			if len(*tasks) == 0 || (*tasks)[len(*tasks)-1].question != question {
				*tasks = append(*tasks, task{question: question})
			}
			last := &(*tasks)[len(*tasks)-1]
			last.candidates = append(last.candidates, candidate)
		}
	}
	return slices.Concat(blocks...)
}

// neighboursTogether grows each block by the question that most of its members found, so that a
// question's candidates lie in few blocks.
func neighboursTogether(questions []*node, blockSize int) []*node {
	order, placed := make([]*node, 0, len(questions)), make(map[*node]bool, len(questions))
	var tally votes
	for _, seed := range questions {
		for next := seed; next != nil; next = tally.takeLeader() {
			if placed[next] {
				continue
			}
			if len(order)%blockSize == 0 {
				tally = votes{counts: map[*node]int{}}
			}
			order, placed[next] = append(order, next), true
			for _, candidate := range next.unscored {
				if !placed[candidate] {
					tally.add(candidate)
				}
			}
		}
	}
	return order
}

// votes is a bucket queue. A question stays in the buckets of its earlier counts, so it comes out
// more than once.
type votes struct {
	counts  map[*node]int
	buckets [][]*node
}

func (v *votes) add(question *node) {
	count := v.counts[question]
	v.counts[question]++
	for len(v.buckets) <= count {
		v.buckets = append(v.buckets, nil)
	}
	v.buckets[count] = append(v.buckets[count], question)
}

// takeLeader returns nil when no question is left.
func (v *votes) takeLeader() *node {
	for top := len(v.buckets) - 1; top >= 0; top-- {
		if bucket := v.buckets[top]; len(bucket) > 0 {
			v.buckets[top] = bucket[1:]
			return bucket[0]
		}
		v.buckets = v.buckets[:top]
	}
	return nil
}
