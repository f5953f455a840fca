// Package atomicfile writes files whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what write produces. If anything fails,
// the file stays as it was. An existing file keeps its mode, and a link stays a
// link. A device or a pipe is written in place.
func Write(path string, write func(io.Writer) error) error {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return failed(path, err)
		}
		return errors.Join(write(f), f.Close())
	}
	temp := filepath.Join(filepath.Dir(target), ".yarndoc-"+rand.Text()[:10])
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return failed(path, err)
	}
	defer os.Remove(temp)
	defer f.Close()
	if old != nil {
		if err := f.Chmod(old.Mode().Perm()); err != nil {
			return failed(path, err)
		}
	}
	buffer := bufio.NewWriter(f)
	if err := write(buffer); err != nil {
		return err
	}
	for _, step := range []func() error{buffer.Flush, f.Close, func() error { return os.Rename(temp, target) }} {
		if err := step(); err != nil {
			return failed(path, err)
		}
	}
	return nil
}

// failed names the file that was asked for, not the temporary one.
func failed(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
