package tokenizer

import "slices"

// Sequence is an encoder's input: tokens framed by [CLS] and [SEP].
type Sequence struct {
	IDs []int64
	// FirstLength counts the tokens of type 0. Those of a second text follow, of type 1.
	FirstLength int
}

// Single frames one text's ids.
func (t *Tokenizer) Single(ids []int64) Sequence {
	return Sequence{slices.Concat([]int64{t.cls}, ids, []int64{t.sep}), len(ids) + 2}
}

// Pair frames two texts' ids in at most length tokens, and says whether it cut them.
// The longer text is cut first; when both must be, they share the room, and the longer gets the odd token.
func (t *Tokenizer) Pair(first, second []int64, length int) (sequence Sequence, cut bool) {
	room := length - 3
	if cut = len(first)+len(second) > room; cut {
		keep := min(len(first), room/2)
		if len(first) > len(second) {
			keep = room - min(len(second), room/2)
		}
		first, second = first[:keep], second[:room-keep]
	}
	sequence = t.Single(first)
	sequence.IDs = slices.Concat(sequence.IDs, second, []int64{t.sep})
	return sequence, cut
}
