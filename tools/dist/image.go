package dist

import (
	"context"
	"fmt"
	"path/filepath"

	"match2/internal/bundle"
)

// Licences copies what a container image must carry for a program into folder. Images take ONNX Runtime from the
// stage that builds match2, so its notices go with that program.
func (s Steps) Licences(ctx context.Context, folder, program string) error {
	contents := Contents{"LICENSE": "LICENSE", noticesPage: noticesPage}
	if err := contents.addLicences(ctx, program); err != nil {
		return err
	}
	if filepath.Base(program) == "match2" {
		if err := s.Fetcher.RuntimeNotices(ctx); err != nil {
			return err
		}
		for name := range bundle.RuntimeNotices {
			contents["licenses/onnxruntime@"+bundle.RuntimeVersion+"/"+name] = bundle.RuntimeNoticePath(s.Fetcher.Home, name)
		}
	}
	if err := contents.copyTo(ctx, folder); err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "Wrote the licences of %s to %s\n", program, folder)
	return nil
}
