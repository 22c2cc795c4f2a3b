package onnx

import (
	"fmt"
	"slices"
	"sync"

	"match2/internal/bundle"
)

// catalog finds bundles by name: the built-in and installed ones, and those that a program added.
type catalog struct {
	home      bundle.Home
	precision string
	added     sync.Map // folders, by name
}

func (c *catalog) names() []string {
	names := c.home.Names()
	for name := range c.added.Range {
		names = append(names, fmt.Sprint(name))
	}
	slices.Sort(names)
	return names
}

func (c *catalog) add(name, folder string) error {
	if slices.Contains(c.names(), name) {
		return fmt.Errorf("there is already a model named %q", name)
	}
	c.added.Store(name, folder)
	return nil
}

// open reads a model's current manifest.
func (c *catalog) open(name string) (b *bundle.Bundle, err error) {
	if folder, added := c.added.Load(name); added {
		b, err = c.home.OpenFolder(name, fmt.Sprint(folder))
	} else {
		b, err = c.home.Open(name)
	}
	if err != nil {
		return nil, err
	}
	return b.In(c.precision), nil
}
