package hook

import (
	"context"
	"net/http"
	"time"
)

type arrivalKey struct{}

// NoteArrival records when a request arrived.
// The write timeout runs from then, over all the searches that the request holds.
func NoteArrival(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), arrivalKey{}, time.Now())))
	})
}

// SinceArrival is 0 for a request that NoteArrival has not seen.
func SinceArrival(ctx context.Context) time.Duration {
	if arrival, noted := ctx.Value(arrivalKey{}).(time.Time); noted {
		return time.Since(arrival)
	}
	return 0
}
