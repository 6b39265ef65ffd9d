package input

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

const clean = "name: café 🚢\nkind: x\n"

func encodeUTF16(order binary.AppendByteOrder, text string) string {
	var raw []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return string(raw)
}

func savedForms() map[string]string {
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	return map[string]string{
		"clean":                 clean,
		"BOM":                   "\ufeff" + clean,
		"BOMs of joined files":  "\ufeff" + strings.Replace(clean, "\n", "\n\ufeff", 1),
		"CRLF":                  crlf,
		"CR":                    strings.ReplaceAll(clean, "\n", "\r"),
		"PowerShell redirect":   encodeUTF16(binary.LittleEndian, "\ufeff"+crlf),
		"UTF-16BE":              encodeUTF16(binary.BigEndian, "\ufeff"+clean),
		"UTF-16LE without mark": encodeUTF16(binary.LittleEndian, clean),
		"UTF-16BE without mark": encodeUTF16(binary.BigEndian, clean),
	}
}

func TestEveryFormReadsTheSame(t *testing.T) {
	for name, raw := range savedForms() {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(raw), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, from := range []string{path, Stdin} {
			if got, err := Read(from, strings.NewReader(raw)); err != nil || string(got) != clean {
				t.Errorf("%s from %s: got %q, %v", name, from, got, err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	for _, tc := range []struct{ path, stdin, want string }{
		{Stdin, strings.Repeat("a", MaxSize+1), "standard input: larger than the limit of 10 MiB"},
		{Stdin, "a: 1\nb: caf\xe9\n", "line 2 is not UTF-8"},
		{Stdin, "PK\x03\x04\x00\x00", "not a text file"},
		{Stdin, "\xff\xfea\x00b", "cut short"},
		{filepath.Join(dir, "absent"), "", "absent: no such file"},
		{dir, "", dir + ": is a directory"},
	} {
		if _, err := Read(tc.path, strings.NewReader(tc.stdin)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %q", err, tc.want)
		}
	}
}

func TestAFileAtTheLimitIsRead(t *testing.T) {
	if got, err := Read(Stdin, strings.NewReader(strings.Repeat("a", MaxSize))); err != nil || len(got) != MaxSize {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func FuzzRead(f *testing.F) {
	for _, raw := range savedForms() {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		text, err := Read(Stdin, bytes.NewReader(raw))
		isUnclean := !utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00") || bytes.HasPrefix(text, []byte("\ufeff"))
		if err == nil && isUnclean {
			t.Errorf("%q was read as %q", raw, text)
		}
	})
}
