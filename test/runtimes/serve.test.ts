import { expect, test } from "vitest";
import { useServer } from "../support/server.ts";

const server = useServer({
	seedSql: "create table kept (word text); insert into kept values ('before')",
});

test("serves, and keeps what the database held", async () => {
	expect((await fetch(`${server.url}/management/health`)).status).toBe(200);
	expect(
		await server.sql(
			"insert into kept values ('after'); select count(*) from kept",
		),
	).toEqual([{ count: 2 }]);
	expect(
		await server.sql("select 1 as a; select word from kept order by 1"),
	).toEqual([{ word: "after" }, { word: "before" }]);
	expect((await fetch(`${server.url}/api/v1/health`)).status).toBe(200);
});
