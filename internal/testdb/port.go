package testdb

import "net"

// FindFreePort returns a TCP port of 127.0.0.1 on which nothing listens at present.
func FindFreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
