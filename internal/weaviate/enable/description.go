package enable

import (
	"encoding/json"
	"strings"
)

// Weaviate forgets a replaced reranker's settings. They are kept in the last line of the collection's
// description, the one place that takes any text, travels with backups, and can be emptied again.
const recordPrefix = "\nmatch2 enable --undo brings back "

func joinDescription(own string, replaced *Reranker) string {
	if replaced == nil {
		return own
	}
	record, _ := json.Marshal(replaced) // It came from JSON.
	return own + recordPrefix + string(record)
}

func splitDescription(description string) (own string, replaced *Reranker) {
	at := strings.LastIndex(description, recordPrefix)
	if at < 0 {
		return description, nil
	}
	// Text that someone added after the record is theirs.
	rest := description[at+len(recordPrefix):]
	decoder := json.NewDecoder(strings.NewReader(rest))
	if decoder.Decode(&replaced) != nil || replaced == nil || replaced.Module == "" {
		return description, nil
	}
	return description[:at] + rest[decoder.InputOffset():], replaced
}
