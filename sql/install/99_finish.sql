DROP PROCEDURE openhouse.show_idents;
