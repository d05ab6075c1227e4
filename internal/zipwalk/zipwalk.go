// Package zipwalk reads a zip archive's entries one at a time. The standard
// library loads the whole directory first, which for the largest feeds is
// hundreds of megabytes; here memory does not depend on the archive.
package zipwalk

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

// ErrDamaged is the error for anything that is not a whole, valid archive.
var ErrDamaged = errors.New("not a whole zip archive")

// Signatures, sizes and offsets follow PKWARE's APPNOTE, section 4.3.
const (
	localSignature, localSize         = "PK\x03\x04", 30
	directorySignature, directorySize = "PK\x01\x02", 46
	endSignature, endSize             = "PK\x05\x06", 22
	locatorSignature, locatorSize     = "PK\x06\x07", 20
	end64Signature, end64Size         = "PK\x06\x06", 56

	maxComment       = 0xffff
	inZip64          = 0xffffffff
	stored, deflated = 0, 8
)

var le = binary.LittleEndian

// Entry is one file of an archive. It is valid only during its callback.
type Entry struct {
	Name string
	Size int64
	// Index counts from 0 up to Total.
	Index, Total int64

	archive        io.ReaderAt
	method         uint16
	checksum       uint32
	packed, offset int64
	buffer         *bufio.Reader
	inflater       io.ReadCloser
}

// Walk calls each for every entry, in the directory's order, until it fails.
func Walk(archive io.ReaderAt, size int64, each func(*Entry) error) error {
	total, start, length, err := findDirectory(archive, size)
	if err != nil {
		return err
	}
	directory := bufio.NewReaderSize(io.NewSectionReader(archive, start, length), 64<<10)
	entry := &Entry{archive: archive, Total: total, buffer: bufio.NewReaderSize(nil, 32<<10), inflater: flate.NewReader(nil)}
	for ; ; entry.Index++ {
		if _, err := directory.Peek(1); errors.Is(err, io.EOF) && entry.Index >= total {
			return nil
		}
		if err := entry.read(directory); err != nil {
			return ErrDamaged
		}
		if err := each(entry); err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
}

func findDirectory(archive io.ReaderAt, size int64) (total, start, length int64, err error) {
	tail := make([]byte, min(size, locatorSize+endSize+maxComment))
	if _, err := archive.ReadAt(tail, size-int64(len(tail))); err != nil || len(tail) < endSize {
		return 0, 0, 0, ErrDamaged
	}
	at := bytes.LastIndex(tail[:len(tail)-endSize+len(endSignature)], []byte(endSignature))
	if at < 0 {
		return 0, 0, 0, ErrDamaged
	}
	end := tail[at:]
	total, length, start = int64(le.Uint16(end[10:])), int64(le.Uint32(end[12:])), int64(le.Uint32(end[16:]))
	if at >= locatorSize && bytes.HasPrefix(tail[at-locatorSize:], []byte(locatorSignature)) {
		end := make([]byte, end64Size)
		if _, err := archive.ReadAt(end, signed(tail[at-locatorSize+8:])); err != nil || !bytes.HasPrefix(end, []byte(end64Signature)) {
			return 0, 0, 0, ErrDamaged
		}
		total, length, start = signed(end[32:]), signed(end[40:]), signed(end[48:])
	}
	if start > size || length > size-start {
		return 0, 0, 0, ErrDamaged
	}
	return total, start, length, nil
}

// signed reads a 64-bit size. No file is so large that the top bits matter.
func signed(b []byte) int64 { return int64(le.Uint64(b) << 2 >> 2) }

func (e *Entry) read(directory *bufio.Reader) error {
	var h [directorySize]byte
	if _, err := io.ReadFull(directory, h[:]); err != nil || string(h[:4]) != directorySignature {
		return ErrDamaged
	}
	e.method, e.checksum = le.Uint16(h[10:]), le.Uint32(h[16:])
	e.packed, e.Size, e.offset = int64(le.Uint32(h[20:])), int64(le.Uint32(h[24:])), int64(le.Uint32(h[42:]))
	name, extra, comment := int(le.Uint16(h[28:])), int(le.Uint16(h[30:])), int(le.Uint16(h[32:]))
	rest := make([]byte, name+extra+comment)
	if _, err := io.ReadFull(directory, rest); err != nil {
		return err
	}
	e.Name = string(rest[:name])
	for fields := rest[name : name+extra]; len(fields) >= 4; {
		field := fields[4:min(4+int(le.Uint16(fields[2:])), len(fields))]
		isZip64 := le.Uint16(fields) == 1
		fields = fields[4+len(field):]
		for _, value := range []*int64{&e.Size, &e.packed, &e.offset} {
			if isZip64 && *value == inZip64 && len(field) >= 8 {
				*value, field = signed(field), field[8:]
			}
		}
	}
	return nil
}

// Open returns the entry's content. Reading it to the end verifies its checksum.
func (e *Entry) Open() (io.Reader, error) {
	var h [localSize]byte
	if _, err := e.archive.ReadAt(h[:], e.offset); err != nil || string(h[:4]) != localSignature {
		return nil, ErrDamaged
	}
	start := e.offset + localSize + int64(le.Uint16(h[26:])) + int64(le.Uint16(h[28:]))
	e.buffer.Reset(io.NewSectionReader(e.archive, start, e.packed))
	content := &verifier{Reader: e.buffer, left: e.Size, want: e.checksum}
	switch resetter, ok := e.inflater.(flate.Resetter); {
	case e.method == deflated && ok:
		content.Reader = e.inflater
		return content, resetter.Reset(e.buffer, nil)
	case e.method == stored:
		return content, nil
	}
	return nil, fmt.Errorf("compression method %d is not supported", e.method)
}

type verifier struct {
	io.Reader
	left      int64
	sum, want uint32
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.Reader.Read(p)
	v.left, v.sum = v.left-int64(n), crc32.Update(v.sum, crc32.IEEETable, p[:n])
	if v.left < 0 || err != nil && (!errors.Is(err, io.EOF) || v.left != 0 || v.sum != v.want) {
		return n, ErrDamaged
	}
	return n, err
}
