package tokenizer

import "slices"

// Sequence is an encoder's input: the tokens of one text or two, framed by the special ones.
type Sequence struct {
	IDs []int64
	// First and Second are where the texts lie. A single text has no Second.
	First, Second Span
}

// Span is a run of a sequence's tokens.
type Span struct{ Start, Length int }

// Type returns the token type at a place: 1 from where a pair's second text starts.
func (s Sequence) Type(place int) int64 {
	if s.Second.Start > 0 && place >= s.Second.Start {
		return 1
	}
	return 0
}

// Single frames one text's ids.
func (t *Tokenizer) Single(ids []int64) Sequence { return t.After(nil, ids) }

// After frames one text's ids with some context that is read before them, as part of the same text.
func (t *Tokenizer) After(context, ids []int64) Sequence {
	framed := slices.Concat([]int64{t.start}, context, ids, []int64{t.end})
	return Sequence{IDs: framed, First: Span{1 + len(context), len(ids)}}
}

// Pair frames two texts' ids.
func (t *Tokenizer) Pair(first, second []int64) Sequence {
	sequence := t.Single(first)
	sequence.Second = Span{len(sequence.IDs), len(second)}
	sequence.IDs = slices.Concat(sequence.IDs, second, []int64{t.end})
	return sequence
}

// PairWithin frames two texts' ids in at most length tokens.
// The longer text is cut first; when both must be, they share the room, and the longer gets the odd token.
func (t *Tokenizer) PairWithin(length int, first, second []int64) Sequence {
	room := length - len(t.Pair(nil, nil).IDs)
	if len(first)+len(second) > room {
		keep := min(len(first), room/2)
		if len(first) > len(second) {
			keep = room - min(len(second), room/2)
		}
		first, second = first[:keep], second[:room-keep]
	}
	return t.Pair(first, second)
}
