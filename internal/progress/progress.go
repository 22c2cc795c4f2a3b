// Package progress tells the user how a long job is going.
package progress

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
	"golang.org/x/time/rate"

	"match2/internal/render"
)

// logEvery is how often a line stands in for the bar, where the output is not a terminal.
const logEvery = 30 * time.Second

// Reporter writes notes to Out, above a progress bar if that is a terminal. It is not safe for concurrent use.
type Reporter struct {
	Out     io.Writer
	Skipped int // calls of Skip

	bar      *progressbar.ProgressBar
	activity string
	total    int
	loggedAt time.Time
}

// Start shows a bar, or a spinner if total is -1. One that is already shown goes on.
func (r *Reporter) Start(activity string, total int) {
	if activity == r.activity && total == r.total {
		return
	}
	r.Stop()
	r.activity, r.total, r.loggedAt = activity, total, time.Now()
	if file, isFile := r.Out.(*os.File); isFile && term.IsTerminal(int(file.Fd())) && total != 0 {
		r.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(r.Out),
			progressbar.OptionSetDescription(activity),
			progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionThrottle(100*time.Millisecond))
	}
}

// AdvanceTo moves the bar. One that cannot be drawn is no reason to stop the work, so its errors are dropped.
func (r *Reporter) AdvanceTo(done int) {
	if r.bar != nil {
		_ = r.bar.Set(done)
	} else if r.activity != "" && time.Since(r.loggedAt) >= logEvery {
		line := fmt.Sprint(r.activity, ": ", done)
		if r.total > 0 {
			line += fmt.Sprint(" of ", r.total)
		}
		r.loggedAt = time.Now()
		r.Note(line)
	}
}

// Stop removes the bar.
func (r *Reporter) Stop() {
	if r.bar != nil {
		_ = r.bar.Finish()
	}
	r.activity, r.bar = "", nil
}

// Note writes one line.
func (r *Reporter) Note(note string) {
	if r.bar != nil {
		_ = r.bar.Clear()
	}
	fmt.Fprintln(r.Out, render.Line(note))
}

// Notef formats a Note.
func (r *Reporter) Notef(format string, values ...any) { r.Note(fmt.Sprintf(format, values...)) }

// Skip reports a part of the job that was left out.
func (r *Reporter) Skip(err error) {
	r.Skipped++
	r.Note("skipped: " + err.Error())
}

// SharedNote returns Note for goroutines that the caller waits for. It writes at most one note a second.
func (r *Reporter) SharedNote() func(note string) {
	limit := rate.Sometimes{Interval: time.Second}
	return func(note string) { limit.Do(func() { r.Note(note) }) }
}
