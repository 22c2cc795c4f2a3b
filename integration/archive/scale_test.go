//go:build linux

package archive_test

import (
	"bufio"
	"bytes"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/tools/testenv"
)

// BenchmarkDump reads a generated dump with match2 import --dry-run, and reports that process's CPU
// time and peak memory.
func BenchmarkDump(b *testing.B) {
	const posts, questions = 1_000_000, 400_000
	folder := b.TempDir()
	measureImport(b, folder, writeDump(b, folder, questions, posts), questions, posts)
}

// BenchmarkThreads does the same for a CSV file with a row for each post, in which every thread spans the whole file.
func BenchmarkThreads(b *testing.B) {
	const posts, threads = 1_000_000, 250_000
	path := filepath.Join(b.TempDir(), "posts.csv")
	file, err := os.Create(path)
	require.NoError(b, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	text := strings.Repeat("When I start the job, it stops and says nothing. I have read the manual twice. ", 4)
	size, _ := fmt.Fprintln(out, "id,topic_id,topic_title,post_number,username,raw")
	for id := range posts {
		written, _ := fmt.Fprintf(out, "%d,%d,Why does job %[2]d stop?,%d,user%d,%q\n", id, id%threads, id/threads+1,
			id%997, text)
		size += written
	}
	require.NoError(b, out.Flush())
	measureImport(b, path, int64(size), threads, posts)
}

func measureImport(b *testing.B, source string, size int64, questions, posts int) {
	for b.Loop() {
		var records lineCounter
		command := exec.CommandContext(b.Context(), testenv.Built(b, rig.Match2Binary), "import", source, "--dry-run")
		command.Stdout, command.Stderr = &records, os.Stderr
		require.NoError(b, command.Run())
		require.EqualValues(b, questions, records)

		ended := command.ProcessState
		peakMB := float64(ended.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
		require.Less(b, peakMB, 500.0)
		b.ReportMetric(peakMB, "peak-MB")
		b.ReportMetric(float64((ended.UserTime()+ended.SystemTime()).Microseconds())/float64(posts), "cpu-µs/post")
		b.ReportMetric(float64(size)/1e6, "file-MB")
	}
}

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

// writeDump puts all answers after all questions, which is the hardest order for a reader that streams.
func writeDump(b *testing.B, folder string, questions, posts int) (size int64) {
	b.Helper()
	body := html.EscapeString(strings.Repeat("<p>When I start the job with <code>run --all</code>, it stops &amp; says nothing. "+
		"I have read the manual twice.</p>", 3) + "<pre><code>if a &lt; b:\n    stop()</code></pre>")
	size = writeRows(b, filepath.Join(folder, "Posts.xml"), "posts", posts, func(id int) string {
		if id <= questions {
			return fmt.Sprintf(`PostTypeId="1" AcceptedAnswerId="%d" Title="Why does job %d stop?" Body="%s"`,
				questions+id, id, body)
		}
		return fmt.Sprintf(`PostTypeId="2" ParentId="%d" Score="%d" Body="%s"`, (id-1)%questions+1, id%7, body)
	})
	return size + writeRows(b, filepath.Join(folder, "PostLinks.xml"), "postlinks", questions/20, func(id int) string {
		return fmt.Sprintf(`PostId="%d" RelatedPostId="%d" LinkTypeId="3"`, id*20, id)
	})
}

func writeRows(b *testing.B, path, root string, rows int, attributes func(id int) string) (size int64) {
	b.Helper()
	file, err := os.Create(path)
	require.NoError(b, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintf(out, "<%s>\n", root)
	for id := 1; id <= rows; id++ {
		written, _ := fmt.Fprintf(out, "  <row Id=\"%d\" CreationDate=\"2020-01-02T03:04:05.678\" %s />\n", id,
			attributes(id))
		size += int64(written)
	}
	fmt.Fprintf(out, "</%s>\n", root)
	require.NoError(b, out.Flush())
	return size
}
