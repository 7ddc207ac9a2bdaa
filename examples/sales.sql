-- A made-up sales organization and its deals, used by the manual and its chart.
CREATE TABLE territory (id int PRIMARY KEY, parent_id int REFERENCES territory, name text, manager text);
INSERT INTO territory VALUES
    (1, NULL, 'Worldwide', 'ada'),
    (10, 1, 'Americas', 'bo'), (11, 10, 'United States', 'cy'), (12, 10, 'Canada', 'di'), (13, 10, 'Brazil', 'ed'),
    (111, 11, 'US West', NULL), (112, 11, 'US East', NULL), (113, 11, 'US Central', NULL),
    (20, 1, 'Europe', 'flo'), (21, 20, 'Germany', NULL), (22, 20, 'France', NULL), (23, 20, 'Nordics', NULL),
    (211, 21, 'München', NULL), (212, 21, 'Hamburg', NULL), (231, 23, 'Sweden', NULL), (232, 23, 'Norway', NULL),
    (30, 1, 'Asia Pacific', 'gil'), (31, 30, 'Japan', NULL), (32, 30, 'Australia & New Zealand', NULL),
    (311, 31, 'Tokyo', NULL), (312, 31, 'Osaka', NULL);

CREATE TABLE deal (
    id int PRIMARY KEY, territory_id int REFERENCES territory, closed date, stage text, amount numeric(12, 2));
INSERT INTO deal VALUES
    (1, 111, '2025-01-14', 'won', 412000), (2, 111, '2025-02-03', 'won', 236500), (3, 112, '2025-01-21', 'won', 468000),
    (4, 113, '2025-02-11', 'won', 214000), (5, 11, '2025-02-27', 'won', 120000), (6, 12, '2025-01-09', 'won', 287000),
    (7, 13, '2025-02-18', 'won', 163500), (8, 211, '2025-01-30', 'won', 318000), (9, 212, '2025-02-06', 'won', 176000),
    (10, 22, '2025-01-17', 'won', 342000), (11, 231, '2025-02-20', 'won', 154000), (12, 232, '2025-02-24', 'won', 131000),
    (13, 311, '2025-01-28', 'won', 329000), (14, 312, '2025-02-13', 'won', 142000), (15, 32, '2025-02-07', 'won', 258000),
    (16, 112, '2025-02-25', 'lost', 390000), (17, NULL, '2025-02-26', 'won', 45000);
