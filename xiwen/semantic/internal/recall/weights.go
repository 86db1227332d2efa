package recall

// How much each kind of evidence counts, beside the BM25 score of a rare word, which is about 5.
const (
	perfectLikeness = 6    // for the closest match of the vector index
	bestColumnShare = 0.2  // of a table's best column, for the table
	namedBonus      = 0.3  // for a table whose whole name is in the question
	valueShare      = 0.75 // of a value or metric, for all the tables connected to its own
	wholeValue      = 12   // for a metric or a distinctive value that the question holds whole
	valueSpread     = 0.3  // the power by which that falls with the columns that have the value
	partValue       = 0.2  // of the text score of a value that it holds in part
	neighbourShare  = 0.2  // of a table's best neighbour
	takenShare      = 0.2  // of a table that was taken, for its neighbours
	bridgeShare     = 0.6  // of the weaker of two tables, for those between them
	placeDecay      = 0.2  // how fast a table's standing falls with its place
	anyColumn       = 0.5  // for any column, where the best match gets 1 more
	labelBonus      = 0.3  // for a column that names its table's rows
	primaryBonus    = 0.1  // for a primary key
	dateBonus       = 0.4  // for a date, if the question speaks of time
	joinBonus       = 0.5  // for a column that joins two of the tables
)
