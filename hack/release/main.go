// Command release writes the files of a Sluice release. Run it from the repository's root, through make release.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"
)

func main() {
	var r release
	pflag.StringVar(&r.version, "version", "", "Version of the release, such as v0.2.0")
	pflag.StringVar(&r.repository, "image", "", "Repository of the manager's image, without a tag")
	pflag.StringVar(&r.dir, "out", "out", "Directory to write to")
	pflag.Var(&r.pluginPlatforms, "plugin-platforms", "Platforms of the plugin, such as 'linux/amd64 darwin/arm64'")
	pflag.Var(&r.imagePlatforms, "image-platforms", "Platforms of the image, such as 'linux/amd64 linux/arm64'")
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := r.write(ctx, goBuilder{flags: pflag.Args()}.build)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
	fmt.Printf("Wrote Sluice %s to %s\n", r.version, r.dir)
}
