package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"match2/internal/render"
)

// logProgressEvery is how often a line stands in for the bar, where standard error is not a terminal.
const logProgressEvery = 30 * time.Second

// statusLine writes notes and problems to standard error, above a progress bar if that is a terminal.
type statusLine struct {
	out      io.Writer
	bar      *progressbar.ProgressBar
	problems int

	activity string
	total    int
	loggedAt time.Time
}

func (s *statusLine) onTerminal() bool {
	file, ok := s.out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// start shows a new bar, or a spinner if total is -1.
func (s *statusLine) start(activity string, total int) {
	s.stop()
	s.activity, s.total, s.loggedAt = activity, total, time.Now()
	if s.onTerminal() && total != 0 {
		s.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(s.out),
			progressbar.OptionSetDescription(activity),
			progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionThrottle(100*time.Millisecond))
	}
}

// A bar that cannot be drawn is no reason to stop the work, so its errors are dropped.
func (s *statusLine) advanceTo(done int) {
	switch {
	case s.bar != nil:
		_ = s.bar.Set(done)
	case s.activity == "" || time.Since(s.loggedAt) < logProgressEvery:
	case s.total > 0:
		s.loggedAt = time.Now()
		s.note(fmt.Sprintf("%s: %d of %d", s.activity, done, s.total))
	default:
		s.loggedAt = time.Now()
		s.note(fmt.Sprintf("%s: %d", s.activity, done))
	}
}

func (s *statusLine) stop() {
	s.activity = ""
	if s.bar != nil {
		_ = s.bar.Finish()
		s.bar = nil
	}
}

func (s *statusLine) note(note string) {
	if s.bar != nil {
		_ = s.bar.Clear()
	}
	fmt.Fprintln(s.out, render.Line(note))
}

// sharedNote returns note for goroutines that the caller waits for.
// It drops a note that comes within a second of the last.
func (s *statusLine) sharedNote() func(note string) {
	var mutex sync.Mutex
	var last time.Time
	return func(note string) {
		mutex.Lock()
		defer mutex.Unlock()
		if time.Since(last) >= time.Second {
			last = time.Now()
			s.note(note)
		}
	}
}

func (s *statusLine) problem(err error) {
	s.problems++
	s.note("skipped: " + err.Error())
}

// outcome is nil, or the error of a run that finished but skipped something.
func (s *statusLine) outcome() error {
	if s.problems == 0 {
		return nil
	}
	return exitError{fmt.Errorf("finished, but skipped %s; see above", countOf(s.problems, "item")), exitPartial}
}

func countOf(count int, noun string) string { return render.Count(count, noun, noun+"s") }

// pastOrWould words the outcome of a run, or of a dry run.
func pastOrWould(dryRun bool, past, verb string) string {
	if dryRun {
		return "Would " + verb
	}
	return past
}
