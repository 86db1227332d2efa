package tableragtest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tablerag/catalog"
	"github.com/sluice/sluice/tablerag/tableragtest"
)

// silent is a provider that forgets to say what it skipped.
type silent struct{ *catalog.Catalog }

func (s silent) Project(ctx context.Context) (tablerag.Project, error) {
	return tablerag.Project{}, ctx.Err()
}

func ExampleCheck() {
	folder, err := os.MkdirTemp("", "sheets")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	var c *catalog.Catalog
	err = tableragtest.Check(context.Background(), folder, func(folder string) (tablerag.Provider, error) {
		c, err = catalog.New(catalog.Settings{Sources: []catalog.Source{{Path: folder}}, Path: filepath.Join(folder, "catalog.db")})
		return silent{c}, err
	})
	defer c.Close()
	fmt.Printf("%.59s\n", err)
	// Output: a provider must count what it read and list what it skipped
}
