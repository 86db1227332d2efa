package maxcomputetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/maxcompute"
	"github.com/sluice/sluice/tool"
)

var (
	ordersName = maxcompute.TableName{Name: "sluice_orders"}
	valuesName = maxcompute.TableName{Name: "sluice_values"}
)

func equal[T any](what string, got, want T) error {
	if reflect.DeepEqual(got, want) {
		return nil
	}
	return fmt.Errorf("%s: got %+v, want %+v", what, got, want)
}

func expect(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// failure drops the value of a call that is meant to fail.
func failure[T any](_ T, err error) error { return err }

func failsWith(what string, err, want error) error {
	return expect(errors.Is(err, want), "%s: got the error %v, want %v", what, err, want)
}

// finish runs q and returns the first page once its job has ended.
func finish(ctx context.Context, p maxcompute.Provider, q maxcompute.Query, limit int) (maxcompute.Page, error) {
	job, err := p.Submit(ctx, q)
	if err != nil {
		return maxcompute.Page{}, err
	}
	return await(ctx, p, job.ID, limit)
}

func await(ctx context.Context, p maxcompute.Provider, id string, limit int) (maxcompute.Page, error) {
	for ctx.Err() == nil {
		page, err := p.Result(ctx, maxcompute.ResultRequest{JobID: id, Limit: limit, Wait: 5 * time.Second})
		if err != nil || page.Job.State.Ended() {
			return page, cmp.Or(err, equal("the page's job", page.Job.ID, id))
		}
		time.Sleep(50 * time.Millisecond)
	}
	return maxcompute.Page{}, ctx.Err()
}

func read(ctx context.Context, p maxcompute.Provider, sql string, limit int) (maxcompute.Page, error) {
	page, err := finish(ctx, p, maxcompute.Query{SQL: sql}, limit)
	return page, cmp.Or(err, expect(page.Job.State == maxcompute.Success, "%s ended as %+v", sql, page.Job))
}

// rowsOf spells rows with | between their values.
func rowsOf(data maxcompute.Data) (rows []string) {
	for _, row := range data.Rows {
		texts := make([]string, len(row))
		for i, v := range row {
			if texts[i] = v.Text; v.Null {
				texts[i] = "NULL"
			} else if strings.HasPrefix(v.Text, "[") {
				texts[i] = strings.Join(strings.Fields(v.Text), "")
			}
		}
		rows = append(rows, strings.Join(texts, "|"))
	}
	return rows
}

func checkProbe(ctx context.Context, p maxcompute.Provider) error {
	probe, err := p.Probe(ctx)
	return cmp.Or(err, expect(probe.Version != "" && probe.Project != "", "got %+v", probe))
}

func checkTables(ctx context.Context, p maxcompute.Provider) error {
	listing, err := p.Tables(ctx, "", "")
	for _, t := range Fixture() {
		err = cmp.Or(err, expect(slices.Contains(listing.Tables, t.Name) || slices.Contains(listing.Tables, "default."+t.Name), "%s is missing", t.Name))
	}
	return err
}

func checkDescribe(ctx context.Context, p maxcompute.Provider) error {
	got, err := p.Describe(ctx, ordersName)
	want := Fixture()[0]
	return cmp.Or(err, equal("the name", got.Name, want.Name), equal("the comment", got.Comment, want.Comment),
		equal("the columns", got.Columns, want.Columns), equal("the partition columns", got.PartitionColumns, want.PartitionColumns))
}

func checkPartitions(ctx context.Context, p maxcompute.Provider) error {
	first, cut, firstErr := p.Partitions(ctx, ordersName, 2)
	all, more, allErr := p.Partitions(ctx, ordersName, 6)
	none, _, noneErr := p.Partitions(ctx, valuesName, 100)
	return cmp.Or(firstErr, allErr, noneErr, equal("all partitions", len(all), 6), equal("those of a table without any", len(none), 0),
		equal("more after two", cut, true), equal("more after all", more, false),
		equal("the first two", first, []string{"dt='20260817',region='east'", "dt='20260817',region='west'"}))
}

func checkSample(ctx context.Context, p maxcompute.Provider) error {
	for partition, day := range map[string]string{"": "20260819", "dt='20260818',region='east'": "20260818"} {
		sample, err := p.Sample(ctx, ordersName, partition, 7)
		err = cmp.Or(err, equal("rows", len(sample.Rows), 7), expect(strings.Contains(sample.Partition, day), "read %q for %q", sample.Partition, partition))
		for _, row := range rowsOf(sample.Data) {
			err = cmp.Or(err, expect(strings.Contains(row, "|"+day+"|"), "the row %s is not of %s", row, day))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkNotFound(ctx context.Context, p maxcompute.Provider) error {
	const job = "20200101000000000gmissing"
	missing := maxcompute.TableName{Name: "sluice_missing"}
	_, _, partitionsErr := p.Partitions(ctx, missing, 1)
	return cmp.Or(
		failsWith("Describe", failure(p.Describe(ctx, missing)), tool.NotFound),
		failsWith("Partitions", partitionsErr, tool.NotFound),
		failsWith("Sample", failure(p.Sample(ctx, missing, "", 1)), tool.NotFound),
		failsWith("Status", failure(p.Status(ctx, job)), tool.NotFound),
		failsWith("Result", failure(p.Result(ctx, maxcompute.ResultRequest{JobID: job, Limit: 1})), tool.NotFound),
		failsWith("Cancel", failure(p.Cancel(ctx, job)), tool.NotFound))
}

const allOrders = " FROM sluice_orders WHERE dt >= '2026'"

func checkEstimate(ctx context.Context, p maxcompute.Provider) error {
	whole, wholeErr := p.Estimate(ctx, maxcompute.Query{SQL: "SELECT *" + allOrders})
	part, partErr := p.Estimate(ctx, maxcompute.Query{SQL: "SELECT * FROM sluice_orders WHERE dt = '20260819'"})
	none, noneErr := p.Estimate(ctx, maxcompute.Query{SQL: "SELECT 1"})
	return cmp.Or(wholeErr, partErr, noneErr, equal("a constant", none, maxcompute.Estimate{Known: true}),
		expect(whole.Known && part.Known && 0 < part.Bytes && part.Bytes < whole.Bytes, "got %+v for a partition and %+v for all", part, whole))
}

func checkNoEstimate(ctx context.Context, p maxcompute.Provider) error {
	e, err := p.Estimate(ctx, maxcompute.Query{SQL: "SELECT * FROM sluice_external"})
	return cmp.Or(err, expect(!e.Known, "got %+v", e))
}

func checkBadSQL(ctx context.Context, p maxcompute.Provider) error {
	return failsWith("Estimate", failure(p.Estimate(ctx, maxcompute.Query{SQL: "SELECT * FORM sluice_values"})), tool.InvalidArgument)
}

const createWritten = "CREATE TABLE IF NOT EXISTS sluice_written (n BIGINT)"

func checkUnmarkedWrite(ctx context.Context, p maxcompute.Provider) error {
	return failsWith("Submit", failure(p.Submit(ctx, maxcompute.Query{SQL: createWritten})), tool.Denied)
}

func checkWrite(ctx context.Context, p maxcompute.Provider) error {
	write := func(sql string) error {
		page, err := finish(ctx, p, maxcompute.Query{SQL: sql, Write: true}, 1)
		return cmp.Or(err, equal(sql, page.Job.State, maxcompute.Success))
	}
	createErr := write(createWritten)
	insertErr := write("INSERT INTO sluice_written VALUES (7)")
	page, readErr := read(ctx, p, "SELECT n FROM sluice_written", 10)
	return cmp.Or(createErr, insertErr, readErr, equal("the rows", rowsOf(page.Data), []string{"7"}), write("DROP TABLE sluice_written"))
}

func checkValues(ctx context.Context, p maxcompute.Provider) error {
	want := []string{
		"1|9223372036854775807|12345678901234567890.12|NaN|华东 \"NaN\" <&>\n|true|\xff\x00|2026-08-20|[1,9007199254740993]",
		"2|-9223372036854775808|-0.10|-Infinity||false|abc|1970-01-01|[]",
		"3" + strings.Repeat("|NULL", 8),
	}
	page, readErr := read(ctx, p, "SELECT * FROM sluice_values", 10)
	sample, sampleErr := p.Sample(ctx, valuesName, "", 10)
	sorted := func(data maxcompute.Data) []string { return slices.Sorted(slices.Values(rowsOf(data))) }
	return cmp.Or(readErr, sampleErr, equal("the columns", page.Columns, Fixture()[1].Columns),
		equal("a query's rows", sorted(page.Data), want), equal("a sample's rows", sorted(sample.Data), want))
}

func checkText(ctx context.Context, p maxcompute.Provider) error {
	page, err := read(ctx, p, "--help\nSELECT '$(id) `x` 订单; \"%s\"' AS a -- the end", 10)
	return cmp.Or(err, equal("the rows", rowsOf(page.Data), []string{"$(id) `x` 订单; \"%s\""}))
}

func checkEmpty(ctx context.Context, p maxcompute.Provider) error {
	page, err := read(ctx, p, "SELECT id FROM sluice_values WHERE id < 0", 10)
	return cmp.Or(err, equal("the columns", page.Columns, columns("id", "BIGINT")), expect(len(page.Rows) == 0 && !page.More, "got %+v", page))
}

func checkPaging(ctx context.Context, p maxcompute.Provider) error {
	for _, size := range []int{70, 150} {
		page, err := read(ctx, p, "SELECT id"+allOrders+" ORDER BY id LIMIT 1000", size)
		request, seen, skip := maxcompute.ResultRequest{JobID: page.Job.ID, Limit: size}, 0, 0
		for err == nil {
			if len(page.Rows) > request.Limit || len(page.Rows) <= skip {
				return fmt.Errorf("got %d rows for %+v", len(page.Rows), request)
			}
			for _, id := range rowsOf(page.Data)[skip:] {
				if seen++; id != strconv.Itoa(seen) {
					return fmt.Errorf("row %d has the id %s", seen, id)
				}
			}
			if !page.More {
				break
			}
			if skip = len(page.Rows); page.Next != "" {
				request.Cursor, skip = page.Next, 0
			}
			request.Limit = skip + size
			page, err = p.Result(ctx, request)
		}
		if err = cmp.Or(err, equal("rows", seen, orderCount), expect(page.Total == 0 || page.Total == orderCount, "the total is %d", page.Total)); err != nil {
			return err
		}
	}
	return nil
}

func checkFailedJob(ctx context.Context, p maxcompute.Provider) error {
	// This compiles, and fails on the first row.
	page, err := finish(ctx, p, maxcompute.Query{SQL: "SELECT DATEADD(note, 1, 'dd') FROM sluice_values"}, 10)
	if err != nil {
		return err
	}
	job, err := p.Status(ctx, page.Job.ID)
	return cmp.Or(err, equal("Result's state", page.Job.State, maxcompute.Failure), equal("Status's state", job.State, maxcompute.Failure),
		expect(job.Reason != "" && page.Job.Reason != "", "there is no reason"))
}

func checkCancel(ctx context.Context, p maxcompute.Provider) error {
	job, err := p.Submit(ctx, maxcompute.Query{SQL: "SELECT * FROM sluice_slow"})
	if err != nil {
		return err
	}
	status, statusErr := p.Status(ctx, job.ID)
	early, earlyErr := p.Result(ctx, maxcompute.ResultRequest{JobID: job.ID, Limit: 1})
	if err := cmp.Or(statusErr, earlyErr, failure(p.Cancel(ctx, job.ID)),
		expect(!status.State.Ended() && !early.Job.State.Ended(), "got %q and %q for a job that is running", status.State, early.Job.State)); err != nil {
		return err
	}
	stopped, stoppedErr := await(ctx, p, job.ID, 1)
	done, doneErr := read(ctx, p, "SELECT 1 AS n", 1)
	late, lateErr := p.Cancel(ctx, done.Job.ID)
	return cmp.Or(stoppedErr, doneErr, lateErr, expect(stopped.Job.State != maxcompute.Success, "the job went on to succeed"),
		equal("a job that had ended", late.State, maxcompute.Success))
}

func checkContext(ctx context.Context, p maxcompute.Provider) error {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	q := maxcompute.Query{SQL: "SELECT 1"}
	return cmp.Or(
		failsWith("Tables", failure(p.Tables(ctx, "", "")), context.Canceled),
		failsWith("Describe", failure(p.Describe(ctx, ordersName)), context.Canceled),
		failsWith("Sample", failure(p.Sample(ctx, ordersName, "", 1)), context.Canceled),
		failsWith("Estimate", failure(p.Estimate(ctx, q)), context.Canceled),
		failsWith("Submit", failure(p.Submit(ctx, q)), context.Canceled),
		failsWith("Result", failure(p.Result(ctx, maxcompute.ResultRequest{JobID: "1", Limit: 1})), context.Canceled))
}

func checkConcurrent(ctx context.Context, p maxcompute.Provider) error {
	errs := make([]error, 4)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			page, err := read(ctx, p, fmt.Sprintf("SELECT %d AS n", i), 1)
			errs[i] = cmp.Or(err, equal("the rows", rowsOf(page.Data), []string{strconv.Itoa(i)}))
		})
	}
	wg.Wait()
	return cmp.Or(errs...)
}
