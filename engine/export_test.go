package engine

// Through returns a server of the same dialect, whose driver is wrapped or replaced.
func (s *Server) Through(wrap func(Driver) Driver) *Server {
	return NewServer(wrap(s.driver), s.dialect)
}
